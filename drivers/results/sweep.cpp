#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <variant>

#include "drivers/results/assessment.h"
#include "drivers/results/cuts.h"
#include "drivers/results/figure_text.h"
#include "drivers/results/validation.h"
#include "drivers/results/views.h"
#include "drivers/run/wording.h"

namespace cosift {
namespace {

Cell cell_on(const Trial& trial, const std::string& axis) {
  const auto value = trial.value_of(axis);
  return value ? std::visit([](const auto& held) { return Table::cell_of(held); }, *value) : "";
}

void draw_trial(Record& record, const SweepResult& result, Index number) {
  const Trial& trial = result.grid.trials[number];
  const Names& axes = result.grid.axes;
  const Cell last = cell_on(trial, axes.back());
  record.table("sweep_map", {"row", "axis", "column", "metric", "value", "best"})
      .add(trial.describe({axes.begin(), axes.end() - 1}), axes.back(),
           std::holds_alternative<double>(last) ? fmt::format("{:.4g}", std::get<double>(last))
                                                : cell_text(last),
           result.metric, result.outcomes[number].metrics.at(result.metric), number == result.best);
}

void draw_trials(Record& record, const SweepResult& result) {
  constexpr Index most_drawn = 2500;
  Indices scored = where(std::ssize(result.outcomes), [&](Index k) {
    return result.outcomes[k].metrics.contains(result.metric);
  });
  const double sign = is_loss(result.metric) ? 1 : -1;
  std::ranges::stable_sort(scored, {}, [&](Index k) {
    return std::pair(k != result.best, sign * result.outcomes[k].metrics.at(result.metric));
  });
  for (const Index k : sorted(first_of(scored, most_drawn))) draw_trial(record, result, k);
  if (std::ssize(scored) > most_drawn)
    note_cut(record, "sweep_map", std::ssize(scored),
             fmt::format("It has the best {} of {} settings; sweep.tsv has all.", most_drawn,
                         scored.size()));
}

void write_trials(Record& record, const SweepResult& result) {
  const Grid& grid = result.grid;
  Names metrics;
  for (const TrialOutcome& outcome : result.outcomes) {
    for (const auto& [name, value] : outcome.metrics) metrics.push_back(name);
    metrics = distinct(metrics);
  }
  Table& table =
      record.table("sweep", concatenated(concatenated(concatenated({"method"}, grid.axes), metrics),
                                         {"converged", "error"}));
  for (Index k = 0; k < std::ssize(grid.trials); ++k) {
    const Trial& trial = grid.trials[k];
    const auto& [values, converged] = result.outcomes[k];
    const std::string failure = in_command_words(trial.failure);
    ResultEntry& entry = record.summary.results.emplace_back(
        entry_for(trial.setting, converged && failure.empty(), values));
    if (trial.top) entry.params.items.emplace_back("top", *trial.top);
    if (!failure.empty()) entry.details["error"] = failure;
    std::vector<Cell> row{entry.method};
    for (const std::string& axis : grid.axes) row.push_back(cell_on(trial, axis));
    for (const std::string& name : metrics)
      row.emplace_back(values.contains(name) ? values.at(name) : NAN);
    table.add_row(concatenated(row, {entry.converged ? "true" : "false", failure}));
  }
  table.write_tsv(record.folder.file("sweep.tsv"));
}

std::string describe_best(const SweepResult& result, Index among) {
  return fmt::format("The best of {} by {} was {}.", counted(among, "setting"), result.metric,
                     result.grid.trials[result.best].describe(result.grid.axes));
}

// In the metric that the sweep chose by, and then in the usual ones.
std::string describe_nested(const Assessment& assessment, const std::string& metric) {
  const std::map<std::string, std::string> unusual{{"balanced_accuracy", "a balanced accuracy"},
                                                   {"pr_auc", "an average precision"},
                                                   {"log_loss", "a log loss"},
                                                   {"brier", "a Brier score"},
                                                   {"rmse", "a root mean squared error"},
                                                   {"correlation", "a correlation"}};
  if (!unusual.contains(metric) || !assessment.metrics.contains(metric))
    return describe(assessment) + " on held-out samples.";
  const Interval interval = assessment.intervals.contains(metric)
                                ? assessment.intervals.at(metric)
                                : Interval{assessment.metrics.at(metric), NAN, NAN};
  return fmt::format("{} of {} on held-out samples. It had {}.", unusual.at(metric),
                     IntervalText::of(interval).text("95% interval "), describe(assessment));
}

void write_estimate(Record& record, const SweepResult& result, const Cohort& cohort,
                    const NestedEstimate& nested) {
  const Assessment& assessment = nested.validation.assessment;
  ResultEntry& entry = record.summary.nested.emplace(ResultEntry{
      "nested", {{{"metric", result.metric}}}, nested.validation.converged, assessment.metrics});
  entry.details["chosen"] = nested.chosen;
  ValidationWriter writer(record, cohort);
  writer.add(entry, nested.validation);
  writer.list_samples_of(entry.method, nested.validation);
  writer.finish();
  record.console.say(
      metrics_table({{"best setting (optimistic)", result.outcomes[result.best].metrics},
                     {"nested", assessment.metrics}}));
  record.conclude(fmt::format("{} Choosing within each training fold, the whole procedure had {}",
                              describe_best(result, std::ssize(result.outcomes)),
                              describe_nested(assessment, result.metric)));
}

void write_estimate(Record& record, const SweepResult& result, const Cohort& cohort,
                    const ClusteringEstimate& estimate) {
  const auto& [best, most, tries] = estimate;
  record.summary.details["random"] = {{"tries", tries},
                                      {"accuracy", most.at("random_accuracy")},
                                      {"best_accuracy", most.at("random_best_accuracy")},
                                      {"nmi", most.at("random_nmi")}};
  const std::string& method = result.grid.trials[result.best].setting.method->name;
  Table& features = record.table("features", {"method", "feature", "rank", "score"});
  Table& chosen = record.chosen_genes(method);
  for (std::size_t k = 0; k < best.top.size(); ++k) {
    features.add(method, cohort.gene_name(best.top[k]), k + 1, best.scores[k]);
    chosen.add(method, "", cohort.gene_name(best.top[k]), NAN);
  }
  features.write_tsv(record.folder.file("features.tsv"));
  record.conclude(fmt::format(
      "{}{} Clustering accuracy, as a mean over panel sizes, reached {:.3f}, and {:.3f} in the "
      "best single run; random "
      "genes, given as many tries, reached {:.3f} and {:.3f}.",
      describe_best(result, tries),
      result.metric == "nmi"
          ? fmt::format(" Its NMI was {:.3f}; random genes, given as many tries, reached {:.3f}.",
                        most.at("nmi"), most.at("random_nmi"))
          : "",
      most.at("accuracy"), most.at("best_accuracy"), most.at("random_accuracy"),
      most.at("random_best_accuracy")));
}

}  // namespace

void write_sweep(Record& record, const SweepSpec& /*spec*/, const SweepResult& result,
                 const Cohort& cohort) {
  write_trials(record, result);
  draw_trials(record, result);
  record.summary.details["best"] = result.best;
  std::visit([&](const auto& estimate) { write_estimate(record, result, cohort, estimate); },
             result.estimate);
}

}  // namespace cosift
