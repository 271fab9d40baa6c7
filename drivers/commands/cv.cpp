#include <nlohmann/json.hpp>

#include "drivers/commands/options.h"
#include "drivers/run/record.h"
#include "drivers/run/settings.h"
#include "drivers/run/tables.h"
#include "engine/base/error.h"
#include "engine/evaluate/cross_validation.h"
#include "engine/evaluate/folds.h"

namespace cosift {
namespace {

struct FoldPlan {
  int folds;
  Index repeats;
  std::uint64_t seed;
};

struct MethodOutcome {
  Setting setting;
  std::vector<Repeat> repeats;
};

MethodOutcome cross_validate(const Setting& setting, const Cohort& cohort, const TrainingSet& data,
                             const FoldPlan& plan, const Progress& progress) {
  const Range mine = data.samples.comm.share_of(cohort.samples());
  MethodOutcome outcome{setting, {}};
  for (Index r = 0; r < plan.repeats; ++r) {
    Repeat repeat{stratified_folds(cohort.labels().codes, plan.folds, plan.seed, r), {}};
    const auto my_folds = std::span(repeat.fold_of).subspan(mine.begin, mine.size());
    for (int fold = 0; fold < plan.folds; ++fold) {
      repeat.folds.push_back(run_fold(data, my_folds, fold, setting,
                                      progress.step(r, plan.repeats).step(fold, plan.folds)));
    }
    if (data.samples.comm.is_root()) outcome.repeats.push_back(std::move(repeat));
  }
  return outcome;
}

void add_predictions(TsvWriter& table, const MethodOutcome& outcome, const Cohort& cohort) {
  const Labels& labels = cohort.labels();
  Index number = 0;
  for (const Repeat& repeat : outcome.repeats) {
    ++number;
    const ClassTable out_of_fold = repeat.out_of_fold();
    for (Index i = 0; i < cohort.samples(); ++i) {
      add_prediction(table, cohort.sample_name(i), labels.classes, out_of_fold, i);
      table.add(outcome.setting.method->name).add(number).add(Index{repeat.fold_of[i] + 1});
      table.add(labels.classes[labels.codes[i]]).end_row();
    }
  }
}

void write_results(const Context& context, RunRecord& record, ResultFolder& folder,
                   const Cohort& cohort, const std::vector<MethodOutcome>& outcomes) {
  const Labels& labels = cohort.labels();
  TsvWriter predictions(folder.file("predictions.tsv"),
                        prediction_header(labels.classes, {"method", "repeat", "fold", "label"}));
  TsvWriter features(folder.file("features.tsv"),
                     {"method", "feature", "frequency", "mean_weight", "class"});
  std::vector<std::pair<std::string, Metrics>> shown;
  Names steadiest;
  for (const MethodOutcome& outcome : outcomes) {
    const std::string& method = outcome.setting.method->name;
    const CvSummary summary = summarise(outcome.repeats, labels.codes, cohort.features());
    record.add_result(method, params_json(outcome.setting.params), summary.converged,
                      summary.metrics)["repeats"] = summary.by_repeat;
    shown.emplace_back(method, summary.metrics);
    add_predictions(predictions, outcome, cohort);
    for (const FeatureUse& use : summary.features) {
      const std::string& name = cohort.feature_names()[use.feature];
      features.add(method).add(name).add(use.frequency).add(use.mean_weight);
      features.add(labels.classes[use.target]).end_row();
      if (shown.size() == 1 && use.frequency >= 0.5) steadiest.push_back(name);
    }
  }
  predictions.finish();
  features.finish();
  context.console.say("On held-out samples:\n" + metrics_table(shown));
  context.console.say(fmt::format("Genes that {} chose in at least half of the folds: {}.",
                                  shown.front().first, list_names(steadiest, 5)));
}

void run(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::vector<Setting> settings = chosen_settings(context);
  const FoldPlan plan{static_cast<int>(arguments.integer("folds", {2, 1'000'000})),
                      arguments.integer("repeats", {1, 10'000}), options::seed_of(arguments)};
  RunRecord record(context, {arguments.text("DATA")});
  const Cohort cohort(context);
  if (plan.folds > cohort.samples()) {
    throw input_error("{} folds need as many samples, and there are {}. Set --folds to {} or less.",
                      plan.folds, cohort.samples(), cohort.samples());
  }
  cohort.warn_of_small_classes(
      context.console, plan.folds,
      fmt::format("some of the {} folds hold none of it, and its figures are rough", plan.folds));
  const TrainingSet data = cohort.read(context);
  record.describe(cohort);
  record.end_reading();

  const Progress progress = context.console.begin("cross-validating");
  std::vector<MethodOutcome> outcomes;
  for (Index s = 0; s < std::ssize(settings); ++s) {
    outcomes.push_back(
        cross_validate(settings[s], cohort, data, plan, progress.step(s, std::ssize(settings))));
  }
  record.finish(
      [&](ResultFolder& folder) { write_results(context, record, folder, cohort, outcomes); });
}

}  // namespace

Command cv_command() {
  return {{"cv",
           {"DATA"},
           options::join({options::training_labels(),
                          {{"method", "A,B", "The methods, compared on the same folds", "sbl"},
                           options::param(),
                           {"folds", "N", "Stratified folds", "10"},
                           {"repeats", "N", "Repeats, each with new folds", "1"},
                           options::seed()},
                          options::result_folder(),
                          options::general()})},
          "Cross-validate: how well the genes predict, and how steadily they are chosen",
          "Genes are chosen anew inside each training fold. Writes predictions.tsv, features.tsv\n"
          "and summary.json.",
          {"cosift cv cohort.h5ad --label diagnosis -o cv",
           "mpirun -n 8 cosift cv cohort.h5ad --label diagnosis --method sbl,sbl-plain --repeats 5 "
           "-o cv"},
          run};
}

}  // namespace cosift
