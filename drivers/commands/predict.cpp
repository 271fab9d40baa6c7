#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>

#include "drivers/commands/input_options.h"
#include "drivers/commands/options.h"
#include "drivers/commands/recorded_run.h"
#include "drivers/commands/remembered_reading.h"
#include "drivers/commands/resource_options.h"
#include "drivers/commands/study_options.h"
#include "drivers/results/views.h"
#include "drivers/run/blas.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/new_cohort.h"
#include "drivers/run/sample_overlap.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {
namespace {

std::string model_path(const std::string& given) {
  std::error_code ignored;
  return std::filesystem::is_directory(given, ignored)
             ? (std::filesystem::path(given) / "model.h5").string()
             : given;
}

// Each rank reads the file itself, and a run may replace it between two of them.
void require_same_on_all(const Communicator& comm, const StoredModel& stored,
                         const std::string& file) {
  std::vector<double> numbers;
  for (const LinearPredictor& part : stored.model.parts) {
    numbers.insert(numbers.end(), {part.intercept, part.calibration.slope});
    for (const Term& term : part.terms) numbers.push_back(term.weight);
  }
  const std::uint64_t print =
      fingerprint(stored.features, fingerprint(std::as_bytes(std::span(numbers))));
  const bool is_same = comm.from_root(print) == print;
  comm.agree([&] {
    if (is_same) return;
    throw input_error(
        "the ranks read different models from '{}'. If a run was replacing it, try again; "
        "otherwise give every node the same file.",
        file);
  });
}

// The new file may call these otherwise than the training file did.
void rename_columns(StoredModel& stored, const Arguments& arguments) {
  std::string none;
  const bool has_offset =
      !stored.covariates.empty() && stored.covariates.back().role == CovariateTerm::Role::offset;
  for (const auto& [option, column] :
       {std::pair("strata", &stored.sites.strata_column),
        {"study-column", &stored.sites.study_column},
        {"offset", has_offset ? &stored.covariates.back().column : &none}}) {
    if (!arguments.has(option)) continue;
    if (column->empty())
      throw input_error("the model was fitted without ⟦{}⟧. Leave it out.", option);
    *column = arguments.text(option);
  }
}

StoredModel model_of(const Context& context, const std::string& file) {
  const Arguments& arguments = context.arguments;
  const bool is_in_memory = context.memory != nullptr && context.memory->model;
  StoredModel stored;
  context.comm.agree([&] { stored = is_in_memory ? *context.memory->model : read_model(file); });
  require_same_on_all(context.comm, stored, file);
  rename_columns(stored, arguments);
  if (arguments.has("duplicates")) stored.duplicates = gene_options(arguments).duplicates;
  if (arguments.has("impute"))
    stored.impute = arguments.choice<int>("impute", {"none", "mean"}) == 1;
  stored.model.calling.least_probability = least_probability_of(arguments);
  stored.model.calling.withholds_atypical = withholds_atypical(arguments);
  if (!arguments.has("threshold")) return stored;
  const ThresholdRule rule = ThresholdRule::parse(arguments.text("threshold"));
  if (rule.is_learned()) {
    throw input_error(
        "a threshold that is chosen on the samples that it is scored on flatters the model. Give "
        "⟦threshold={}⟧ to ⟦fit⟧, which stores it; here, give a probability.",
        arguments.text("threshold"));
  }
  stored.model.calling.threshold = rule.level;
  return stored;
}

Rescale rescale_of(const Arguments& arguments) {
  if (!arguments.has("rescale")) return Rescale::unsaid;
  return arguments.choice<int>("rescale", {"none", "cohort"}) == 1 ? Rescale::cohort
                                                                   : Rescale::none;
}

NewCohortOptions new_cohort_options(const Arguments& arguments, const StoredModel& stored) {
  const std::string batch_column = arguments.text_or_empty("batch-column");
  ReadOptions hints = NewCohort::hints_of(stored, batch_column);
  hints.spool_folder = spool_folder_of(arguments);
  return {.data = data_options(arguments, hints),
          .labels = label_options(arguments),
          .outcome = outcome_columns(arguments),
          .genes = gene_options(arguments),
          .subset = subset_options(arguments, stored.needed_columns()),
          .rescale = rescale_of(arguments),
          .batch_column = batch_column,
          .fill_missing_genes = arguments.choice<int>("missing-genes", {"refuse", "mean"}) == 1};
}

void execute_predict(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("classes") && !arguments.has("label"))
    throw input_error("⟦classes⟧ needs ⟦label⟧, the column that holds them.");
  reserve_blas_memory(context.comm);
  const std::string model_file = model_path(arguments.text("MODEL"));
  const Resources resources = resources_of(arguments);
  const auto recorded =
      resources.is_dry_run ? nullptr : std::make_unique<RecordedRun>(context, Names{model_file});
  const StoredModel stored = model_of(context, model_file);
  const NewCohort input(
      context, new_cohort_options(with_remembered_reading(context, stored), stored), stored);
  PredictSpec spec{stored.model, horizons_of(arguments), input.transfer()};
  spec.without_genes = stored.without_genes;
  spec.study_scales = stored.scales_without(input.transfer().absent);
  if (arguments.has("study-column"))
    context.comm.on_root([&] { input.file().annotation(arguments.text("study-column")); });
  context.comm.on_root([&] { context.console.tell(plan_of(spec, input.cohort()).notes, {}); });
  const Footprint footprint(context.comm, input.file().source(), input.loading(), input.cohort(),
                            {}, {.predictions = input.cohort().samples});
  const RunLayout layout = lay_out(context.comm, footprint, resources);
  if (!recorded) return answer_dry_run(context, input.file().path(), footprint, layout);
  recorded->adopt(layout);
  const auto [samples, empty] = input.read(context, layout.scratch);
  spec.empty = empty;
  const bool is_bare = context.memory != nullptr && context.memory->wants_predictions_only;
  recorded->begin_work(is_bare ? 0 : fingerprint(samples));
  const PredictResult result = run_predict(spec, Study::in_turn(input.cohort(), samples));
  context.console.tell({}, result.warnings);
  context.console.report(result.findings);
  context.comm.on_root([&] {
    if (std::ranges::count(result.findings, Finding::Kind::seen_in_training, &Finding::kind) == 0)
      check_model_origin(context, model_file, input.cohort(), input.file().path());
  });
  if (is_bare) {
    context.memory->predictions = result;
    return;
  }
  recorded->finish([&](Record& record) {
    record.describe_data(input.cohort(), input.file().source().features());
    record.describe_transform(stored.transform, stored.target_total);
    write_predict(record, spec, result, input.cohort(), stored, input.given_labels());
  });
}

}  // namespace

Command predict_command() {
  return {
      {"predict",
       {"MODEL", "DATA"},
       options::join(
           {{{"label", "COLUMN", "Score the predictions against this annotation"},
             options::classes()},
            options::outcomes(),
            {options::horizon(),
             {"threshold", "P",
              "Call the positive class from this probability (default: as in training)"},
             unassigned_option(),
             {"complete-cases", "", "Leave out the samples that lack a covariate of the model"},
             {"strata", "COLUMN", "The samples' strata (default: as in training)"},
             {"study-column", "COLUMN", "Their studies (default: as in training)"},
             {"offset", "COLUMN", "Their offsets (default: as in training)"},
             options::feature_map(),
             {"duplicates", "mean|sum",
              "How genes that share a name are collapsed (default: as in training)"},
             {"impute", "mean",
              "Fill missing values with the training means (default: as in training)"}},
            options::under(
                "Another platform",
                {{"rescale", "cohort|none",
                  "Map each gene to its training mean and deviation, by these samples' own; or "
                  "predict them as they are, even where their scale would be refused"},
                 {"batch-column", "COLUMN", "Rescale each of these batches on its own"},
                 {"missing-genes", "mean", "Give an absent or constant gene its training mean"}}),
            options::input(),
            options::subset(),
            options::result_folder(),
            options::resources(),
            options::general()})},
      "Apply a fitted model to new samples",
      "MODEL is the DIR of 'cosift fit', or its model.h5. Genes are matched by name. Writes\n"
      "predictions.tsv, summary.json and report.html.",
      {"cosift predict model new.h5ad -o predictions",
       "cosift predict survival new.h5ad --horizon 2,5 -o predictions",
       "cosift predict model other_platform.h5ad --rescale cohort -o predictions",
       "cosift predict model/model.h5 validation.h5ad --label diagnosis -o validation"},
      execute_predict};
}

}  // namespace cosift
