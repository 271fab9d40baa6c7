#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/results/gene_profile.h"
#include "drivers/run/input.h"
#include "drivers/run/saved.h"
#include "drivers/run/settings.h"
#include "drivers/run/study.h"
#include "engine/models/class_differences.h"
#include "io/model_file.h"

namespace cosift {

namespace {

constexpr Index few_samples = 5;

void write_features(Study& study, ResultFolder& folder, const Fit& fit, const GeneProfile& profile,
                    const ClassDifferences& differences, const std::string& method) {
  RunRecord& record = study.record();
  const Cohort& cohort = study.cohort();
  const Index drawn = std::max<Index>(3, 30 / std::ssize(fit.model.parts));
  Table& table =
      record.table("features", {"feature", "class", "rank", "weight", "std_weight", "std_error",
                                "group", "statistic", "p", "q", "difference"});
  Table& chosen = chosen_genes(record, method);
  for (const LogOdds& part : fit.model.parts) {
    const std::string& target = cohort.classes()[part.target];
    Index rank = 0;
    for (const Term& term : part.terms) {
      const std::string& name = cohort.genes().names[term.feature];
      const ClassDifference& test = differences.tests[term.feature];
      const double difference = differences.against_rest[part.target][term.feature];
      table.add(name, target, ++rank, term.weight, term.std_weight, term.std_error,
                profile.group_of(term.feature), test.statistic, test.p, test.q, difference);
      chosen.add(method, target, name, term.weight);
      if (rank > drawn) continue;
      record.table("weights", {"feature", "std_weight", "std_error", "difference", "evidence"})
          .add(fit.model.parts.size() > 1 ? fmt::format("{} ({})", name, target) : name,
               term.std_weight, term.std_error, difference, -std::log10(std::max(test.p, 1e-300)));
    }
  }
  table.write_tsv(folder.file("features.tsv"));
  profile.draw(record, cohort);
}

void show_genes(Console& console, const StoredModel& stored) {
  const Index shown = stored.model.parts.size() == 1 ? 10 : 3;
  std::vector<Names> table{{"gene", "class", "std_weight", "std_error"}};
  for (const LogOdds& part : stored.model.parts) {
    if (part.terms.empty()) {
      console.warn(fmt::format(
          "no gene was selected for class '{}': its model is the intercept {}.",
          stored.classes[part.target], stored.covariates.empty() ? "alone" : "and the covariates"));
    }
    for (const Term& term : first_of(part.terms, shown)) {
      table.push_back({stored.features[term.feature], stored.classes[part.target],
                       fmt::format("{:.3f}", term.std_weight),
                       std::isnan(term.std_error) ? "-" : fmt::format("{:.3f}", term.std_error)});
    }
  }
  if (table.size() > 1) console.say("The strongest:\n" + aligned_table(table, 2));
}

void write_model_and_result(Study& study, ResultFolder& folder, const Setting& setting,
                            const Fit& fit) {
  const Cohort& cohort = study.cohort();
  const Json params = params_json(setting.params);
  StoredModel stored{setting.method->name, json_text(params, -1), cohort.classes(), {}, {}};
  stored.adopt(fit.model, cohort.genes(), cohort.file().feature_names());
  stored.covariates = cohort.covariates();
  stored.duplicates = gene_options(study.context().arguments).duplicates;
  write_model(folder.file("model.h5"), stored);
  Json& result = study.record().add_result(stored.method, params, fit.converged,
                                           {{"selected", stored.features.size()}});
  for (const LogOdds& part : fit.model.parts) {
    const std::string& target = stored.classes[part.target];
    result["intercepts"][target] = part.intercept;
    for (std::size_t c = 0; c < stored.covariates.size(); ++c)
      result["covariates"][target][stored.covariates[c].name()] = part.covariate_weights[c];
    if (study.recipe().calibrate)
      result["calibration"][target] = {{"slope", part.calibration.slope},
                                       {"offset", part.calibration.offset}};
  }
  study.record().conclude(fmt::format(
      "{} selected {}{}.", stored.method, counted(std::ssize(stored.features), "gene"),
      fit.order.empty()
          ? ""
          : ", led by " + list_names(pick(cohort.genes().names, first_of(fit.order, 3)))));
  show_genes(study.context().console, stored);
}

void run(const Context& context) {
  const std::vector<Setting> settings = chosen_settings(context);
  if (settings.size() > 1)
    throw input_error("fit takes one --method. Compare several with 'cosift cv'.");
  const Setting& setting = settings.front();
  Study study(context, settings, Cohort::LabelUse::learning);
  study.cohort().warn_of_small_classes(context.console, few_samples,
                                       "its genes will be unreliable");
  if (!study.start({})) return;

  const auto results =
      study.run({{"fit",
                  [&](const Control& control) {
                    return saved(FoldOutcome{
                        fit_model(study.data(), setting, study.recipe(), control), {}, {}});
                  }}},
                "fitting");
  const Fit fit = context.comm.is_root() ? restore_fold(results[0].values).fit : Fit();
  GeneProfile profile;
  ClassDifferences differences;
  study.on_first_team([&](const TrainingSet& data) {
    profile = GeneProfile::of(data, data.samples.comm.from_root(fit.order));
    differences = class_differences(data);
  });
  study.record().finish([&](ResultFolder& folder) {
    write_model_and_result(study, folder, setting, fit);
    write_features(study, folder, fit, profile, differences, setting.method->name);
  });
}

}  // namespace

Command fit_command() {
  return {
      {"fit",
       {"DATA"},
       options::join({options::training_labels(),
                      {{"method", "NAME", "The method", "sbl"},
                       options::param(),
                       options::top(),
                       options::seed()},
                      options::clinical(),
                      options::input(),
                      options::preprocessing(),
                      options::running(),
                      options::general()})},
      "Select genes and fit a classifier on all samples",
      "Writes features.tsv, model.h5, summary.json and report.html. How well the model predicts "
      "is\nfor 'cosift cv' to say.",
      {"cosift fit cohort.h5ad --label diagnosis -o model",
       "cosift fit counts.tsv --samples sheet.csv --label status --transform log-cpm -o model",
       "cosift fit cohort.h5ad --label diagnosis --method ridge --features cv/panel.tsv -o panel",
       "mpirun -n 8 cosift fit cohort.h5ad --label subtype --classes LumA,Basal -o model"},
      run};
}

}  // namespace cosift
