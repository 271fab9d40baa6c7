#include "drivers/run/study.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "drivers/commands/options.h"
#include "drivers/run/input.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {

namespace {

constexpr Index most_genes = 2'000'000'000;

Recipe recipe_of(const Arguments& arguments) {
  Recipe recipe{{},
                arguments.integer("top", {1, most_genes}),
                arguments.has("calibrate"),
                arguments.has("balance")};
  Preparation& preparation = recipe.preparation;
  if (arguments.has("impute"))
    preparation.impute = arguments.choice<int>("impute", {"none", "mean"}) == 1;
  if (arguments.has("top-variance"))
    preparation.top_variance = arguments.integer("top-variance", {1, most_genes});
  if (arguments.has("min-samples"))
    preparation.least_samples = arguments.integer("min-samples", {1, most_genes});
  if (arguments.has("min-value")) {
    const double value = arguments.real("min-value", {0, 1e30});
    preparation.least_samples = std::max<Index>(preparation.least_samples, 1);
    preparation.least_value =
        arguments.choice<Transform>("transform", transform_names) == Transform::none
            ? value
            : std::log2(1 + value);
  }
  options::seed_of(arguments);
  return recipe;
}

std::unique_ptr<RunRecord> record_of(const Context& context, const std::vector<Setting>& settings) {
  if (context.arguments.has("dry-run")) return nullptr;
  Json params = Json::array();
  for (const Setting& setting : settings) params.push_back(params_json(setting.params));
  return std::make_unique<RunRecord>(context, input_files(context.arguments),
                                     json_text(params, -1));
}

}  // namespace

Study::Study(const Context& context, std::vector<Setting> settings, Cohort::LabelUse use)
    : context_(context),
      settings_(std::move(settings)),
      recipe_(recipe_of(context.arguments)),
      record_(record_of(context, settings_)),
      cohort_(context, use) {
  recipe_.preparation.namesakes = cohort_.genes().namesakes;
  // A training fold is smaller than the cohort; the method then checks for itself.
  if (context.arguments.has("folds") && use == Cohort::LabelUse::learning) return;
  for (const Setting& setting : settings_) setting.method->require_sample_count(cohort_.samples());
}

bool Study::start(Workload workload) {
  const Plan plan = make_plan(context_, cohort_, settings_, workload);
  if (!record_) {
    context_.console.answer(fmt::format(
        "{}: {} and {}.\n{}\n", cohort_.file().path(), counted(cohort_.samples(), "sample"),
        counted(cohort_.genes().loading.columns(), "gene"), plan.description));
    return false;
  }
  teams_ = std::make_unique<Teams>(context_.comm, plan.teams);
  data_ = std::make_unique<TrainingSet>(cohort_.read(context_, *teams_));
  const std::uint64_t values = fingerprint(data_->samples);
  if (!record_->begin_work(values + cohort_.fingerprint())) return false;
  record_->describe_data(cohort_.samples(), cohort_.genes().loading.columns(), cohort_.labels(),
                         cohort_.positive());
  record_->summary()["teams"] = plan.teams;
  record_->summary()["estimated_bytes"] = plan.bytes;
  if (context_.comm.is_root()) {
    Table& measured = record_->table("measured", {"feature"});
    for (const Index column : cohort_.genes().distinct_columns())
      measured.add(cohort_.genes().names[column]);
  }
  return true;
}

std::vector<TaskResult> Study::run(const std::vector<Task>& tasks, const std::string& activity) {
  return run_tasks(*teams_, record_->checkpoints(), tasks, context_.console, activity);
}

void Study::on_first_team(const std::function<void(const TrainingSet&)>& work) const {
  teams_->together([&] {
    if (teams_->number != 0) return;
    const Prepared prepared(data_->samples, recipe_.preparation);
    work(data_->with_features(prepared.samples().features));
  });
}

}  // namespace cosift
