#include <utility>

#include "drivers/results/assessment.h"
#include "drivers/results/cuts.h"
#include "drivers/results/cv_verdict.h"
#include "drivers/results/validation.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

void record_permutations(Record& record, ResultEntry& entry, const PermutationTest& test,
                         Index count, const std::string& metric) {
  constexpr Index most_drawn = 5000;
  entry.details["permutations"] = {{"count", count}, {"p", test.p}, {"null", test.null}};
  if (!test.p.contains(metric)) return;
  entry.metrics["p_value"] = test.p.at(metric);
  const double observed = entry.metrics.at(metric);
  const std::string name = metric == "auc" ? "permutations" : "shuffled";
  for (const double value : first_of(test.null.at(metric), most_drawn)) {
    record.table(name, {"method", "metric", "value", "observed"})
        .add(entry.method, metric, value, observed);
  }
  if (count > most_drawn)
    note_cut(record, name, count,
             fmt::format("It has the first {} of {} shuffles; summary.json has all.", most_drawn,
                         count));
}

void record_panel(Record& record, ResultEntry& entry, const Panel& panel, const Cohort& cohort) {
  Json& json = entry.details["panel"] = {{"size", panel.chosen.size},
                                         {"score", panel.chosen.score()},
                                         {"optimistic_accuracy", panel.chosen.accuracy}};
  entry.metrics["panel_size"] = real(panel.chosen.size);
  Table& curve =
      record.table("panel_curve", {"method", "size", "score", "stability", "accuracy", "chosen"});
  const bool is_first = curve.empty();
  for (const PanelPoint& point : panel.curve) {
    curve.add(entry.method, point.size, point.score(), point.stability, point.accuracy,
              point.size == panel.chosen.size);
    json["curve"].push_back({{"size", point.size},
                             {"score", point.score()},
                             {"stability", point.stability},
                             {"accuracy", point.accuracy}});
  }
  Table genes({"feature", "frequency"});
  for (const auto& [feature, frequency] : panel.features)
    genes.add(cohort.gene_name(feature), frequency);
  json["features"] = genes.texts("feature");
  if (!is_first) return;
  genes.write_tsv(record.folder.file("panel.tsv"));
  record.console.say(fmt::format(
      "panel.tsv holds {}'s panel of {}. Its accuracy of {:.3f} is optimistic, since "
      "the size was chosen on the same folds.",
      entry.method, counted(std::ssize(panel.features), "gene"), panel.chosen.accuracy));
}

void record_choices(Record& record, ResultEntry& entry, const ValidatedMethod& method,
                    const Recipe& recipe) {
  if (const auto& rule = recipe.threshold; rule && !rule->is_learned()) {
    record.note_threshold(entry, rule->level);
  } else if (rule) {
    entry.details["thresholds"] = method.thresholds;
  }
  for (const std::vector<double>& by_part : method.lambdas)
    entry.details["lambdas"].push_back(by_part.size() == 1 ? Json(by_part[0]) : Json(by_part));
}

void record_leads(Record& record, const CvResult& result, const std::string& metric) {
  for (const ValidatedMethod& method : result.methods) {
    if (!method.deficit) continue;
    const auto [lead, low, high] = *method.deficit;
    record.table("leads", {"best", "against", "metric", "difference", "low", "high"})
        .add(result.methods[result.best].setting.method->name, method.setting.method->name, metric,
             lead, low, high);
  }
}

}  // namespace

void write_cv(Record& record, const CvSpec& spec, const CvResult& result, const Cohort& cohort) {
  ValidationWriter writer(record, cohort, spec.horizons);
  const ValidatedMethod& first = result.methods.front();
  std::vector<std::pair<std::string, Metrics>> shown;
  for (const ValidatedMethod& method : result.methods) {
    const Validation& validation = method.validation;
    ResultEntry& entry = record.summary.results.emplace_back(
        entry_for(method.setting, validation.converged, validation.assessment.metrics));
    writer.add(entry, validation);
    if (method.permutations)
      record_permutations(record, entry, *method.permutations, spec.permutations,
                          metrics_for(cohort.outcome.kind)[0]);
    add_figures(entry, method.figures);
    record_choices(record, entry, method, spec.recipe);
    if (method.panel) record_panel(record, entry, *method.panel, cohort);
    if (&method != &first)
      record_differences(record, entry, first.setting.method->name, method.differences);
    shown.emplace_back(entry.method, entry.metrics);
  }
  const ValidatedMethod& listed = shown_method(result, cohort);
  writer.list_samples_of(listed.setting.method->name, listed.validation);
  writer.finish();
  const ValidatedMethod& best = result.methods[result.best];
  record_leads(record, result, metrics_for(cohort.outcome.kind)[0]);
  record_covariate_names(record, cohort);
  record.console.say("On held-out samples:\n" + metrics_table(shown));
  say_rates(record.console, best.setting.method->name, best.validation.assessment, cohort);
  record.conclude(verdict_on(spec, result, cohort, MethodLabels::of(record.tables)));
}

}  // namespace cosift
