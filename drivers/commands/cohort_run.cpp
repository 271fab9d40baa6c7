#include "drivers/commands/cohort_run.h"

#include <utility>

#include "drivers/commands/input_options.h"
#include "drivers/commands/resource_options.h"
#include "drivers/run/blas.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/runner.h"
#include "drivers/run/sample_overlap.h"
#include "drivers/run/wording.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {
namespace {

std::unique_ptr<RecordedRun> claim(const Context& context, const std::vector<Setting>& settings,
                                   const Names& warnings) {
  context.console.tell({}, warnings);
  if (context.arguments.has("dry-run")) return nullptr;
  reserve_blas_memory(context.comm);
  return std::make_unique<RecordedRun>(context, Names(), settings);
}

void require_totals(const Arguments& arguments, Transform transform) {
  if (arguments.text_or_empty("totals") != "panel" || scales_samples(transform)) return;
  throw input_error(
      "⟦totals=panel⟧ is for counts that are divided by a total, and ⟦transform={}⟧ takes none. "
      "Leave it "
      "out, or give raw counts with ⟦transform=log-norm⟧.",
      name_of(transform));
}

// Those with the least penalty factors, as the adaptive lasso gives to an earlier fit's leaders.
Names favoured_genes(const GenePlan& genes) {
  constexpr std::size_t usual_count = 20;
  const std::vector<double>& factors = genes.penalty_factors;
  if (factors.empty()) return {};
  const std::vector<double> rising = sorted(factors);
  const double bar = rising[std::min(usual_count, rising.size()) - 1];
  return pick(genes.names, where(std::ssize(factors), [&](Index j) {
                return factors[j] <= bar && factors[j] < rising.back();
              }));
}

// On the root, before a cross-validation.
void check_origins(const Context& context, const CohortFile& input, CohortOptions::LabelUse use) {
  const GenePlan& genes = input.genes();
  const std::string& data = input.file().path();
  if (genes.included_file.empty()) {
    check_genes_origin(context, pick(genes.names, genes.included), input.cohort(), data, "include");
  } else {
    check_list_origin(context, genes.included_file, genes.included_is_result, input.cohort(), data,
                      "include");
  }
  if (use != CohortOptions::LabelUse::learning) return;
  check_genes_origin(context, favoured_genes(genes), input.cohort(), data, "penalty-factor");
  const std::string list = context.arguments.text_or_empty("features");
  if (list.empty() || list_in_memory(context.memory, "features") != nullptr) {
    check_genes_origin(context, genes.names, input.cohort(), data, list.empty() ? "" : "features");
  } else {
    check_list_origin(context, list, genes.list_is_result, input.cohort(), data);
  }
}

}  // namespace

CohortRun::CohortRun(const Context& context, std::vector<Setting> settings, const Names& warnings,
                     CohortOptions::LabelUse use)
    : context_(context),
      settings_(std::move(settings)),
      resources_(resources_of(context.arguments)),
      recorded_(claim(context, settings_, warnings)),
      input_(context, cohort_options(context.arguments, use)) {
  if (const GenePlan& genes = input_.genes(); context.memory != nullptr && context.comm.is_root())
    context.memory->preferred =
        concatenated(pick(genes.names, genes.included), favoured_genes(genes));
  if (context.arguments.has("folds"))
    context.comm.on_root([&] { check_origins(context, input_, use); });
}

bool CohortRun::start(const std::function<StudyPlan()>& make_plan) {
  const Communicator& comm = context_.comm;
  StudyPlan plan;
  comm.on_root([&] { plan = make_plan(); });
  context_.console.tell(plan.notes, plan.warnings);
  context_.console.report(plan.findings);
  if (!recorded_) input_.settle_transform(context_);
  const Source& source = input_.file().source();
  Resources resources = resources_;
  if (source.own_samples) resources.teams = 1;
  const Footprint footprint(comm, source, input_.genes().loading, input_.cohort(), settings_,
                            comm.from_root(plan.workload));
  const RunLayout layout = lay_out(comm, footprint, resources);
  if (!recorded_) {
    require_totals(context_.arguments, input_.genes().loading.transform);
    answer_dry_run(context_, input_.file().path(), footprint, layout);
    if (const auto& choice = input_.transform_choice())
      context_.console.answer(in_command_words(choice->note()) + "\n");
    return false;
  }
  recorded_->adopt(layout);
  teams_ = std::make_unique<Teams>(comm, layout.teams);
  try {
    samples_ = std::make_unique<Samples>(input_.read(context_, *teams_, layout.scratch));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) recorded_->allow_resuming();
    throw;
  }
  require_totals(context_.arguments, input_.genes().loading.transform);
  // The checks may have found groups, of which the plan has more to say.
  if (comm.from_root(input_.cohort().has_found_groups))
    comm.on_root([&] { context_.console.tell(make_plan().notes, {}); });
  return recorded_->begin_work(fingerprint(*samples_) + input_.fingerprint());
}

Study CohortRun::study_for(const std::string& activity) const {
  return {context_.comm, input_.cohort(), *samples_,
          [this, activity](const std::vector<Task>& tasks) {
            return run_tasks(context_, *teams_, recorded_->checkpoints(), tasks, activity);
          },
          context_.stop};
}

void CohortRun::finish(const Names& warnings, const std::function<void(Record&)>& write) {
  context_.console.tell({}, warnings);
  recorded_->finish([&](Record& record) {
    const GenePlan& genes = input_.genes();
    record.describe_data(input_.cohort(), genes.loading.columns());
    record.describe_transform(genes.loading.transform, genes.loading.target_total);
    record.summary.details["teams"] = teams_->count;
    Table& measured = record.table("measured", {"feature"});
    for (const Index column : genes.distinct_columns()) measured.add(genes.names[column]);
    note_samples(context_, record.tables, input_.cohort(), input_.file().path());
    write(record);
  });
}

}  // namespace cosift
