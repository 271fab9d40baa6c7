#include <nlohmann/json.hpp>

#include "drivers/commands/options.h"
#include "drivers/run/cohort.h"
#include "drivers/run/record.h"
#include "drivers/run/settings.h"
#include "drivers/run/tables.h"
#include "engine/base/error.h"
#include "io/model_file.h"

namespace cosift {
namespace {

constexpr Index few_samples = 5;

void write_features(const StagedFile& file, const StoredModel& stored) {
  TsvWriter table(file, {"feature", "class", "rank", "weight", "std_weight", "std_error"});
  for (const LogOdds& part : stored.model.parts) {
    Index rank = 0;
    for (const Term& term : part.terms) {
      table.add(stored.features[term.feature]).add(stored.classes[part.target]).add(++rank);
      table.add(term.weight).add(term.std_weight).add(term.std_error).end_row();
    }
  }
  table.finish();
}

void show_genes(Console& console, const StoredModel& stored) {
  const std::size_t shown = stored.model.parts.size() == 1 ? 10 : 3;
  std::vector<Names> table{{"gene", "class", "std_weight", "std_error"}};
  for (const LogOdds& part : stored.model.parts) {
    if (part.terms.empty()) {
      console.warn(
          fmt::format("no gene was selected for class '{}': its model is the intercept alone.",
                      stored.classes[part.target]));
    }
    for (const Term& term : std::span(part.terms).first(std::min(shown, part.terms.size()))) {
      table.push_back({stored.features[term.feature], stored.classes[part.target],
                       fmt::format("{:.3f}", term.std_weight),
                       fmt::format("{:.3f}", term.std_error)});
    }
  }
  console.say(
      fmt::format("{} selected {}.", stored.method, counted(std::ssize(stored.features), "gene")));
  if (table.size() > 1) console.say("The strongest:\n" + aligned_table(table, 2));
}

void run(const Context& context) {
  const std::vector<Setting> settings = chosen_settings(context);
  if (settings.size() > 1) {
    throw input_error("fit takes one --method. Compare several with 'cosift cv'.");
  }
  const Setting& setting = settings.front();
  options::seed_of(context.arguments);
  RunRecord record(context, {context.arguments.text("DATA")});
  const Cohort cohort(context);
  cohort.warn_of_small_classes(context.console, few_samples, "its genes will be unreliable");
  const TrainingSet training = cohort.read(context);
  record.describe(cohort);
  record.end_reading();

  const Fit fit = setting.fit(training, context.console.begin("fitting"));

  record.finish([&](ResultFolder& folder) {
    const Json params = params_json(setting.params);
    const StoredModel stored =
        StoredModel::of(setting.method->name, json_text(params, -1), cohort.labels().classes,
                        cohort.feature_names(), fit.model);
    Json& result = record.add_result(stored.method, params, fit.converged,
                                     {{"selected", stored.features.size()}});
    for (const LogOdds& part : fit.model.parts) {
      result["intercepts"][stored.classes[part.target]] = part.intercept;
    }
    write_features(folder.file("features.tsv"), stored);
    write_model(folder.file("model.h5"), stored);
    show_genes(context.console, stored);
  });
}

}  // namespace

Command fit_command() {
  return {
      {"fit",
       {"DATA"},
       options::join({options::training_labels(),
                      {{"method", "NAME", "The method", "sbl"}, options::param(), options::seed()},
                      options::result_folder(),
                      options::general()})},
      "Select genes and fit a classifier on all samples",
      "Writes features.tsv, model.h5 and summary.json. How well the model predicts is for\n"
      "'cosift cv' to say.",
      {"cosift fit cohort.h5ad --label diagnosis -o model",
       "mpirun -n 8 cosift fit cohort.h5ad --label subtype --classes LumA,Basal -o model"},
      run};
}

}  // namespace cosift
