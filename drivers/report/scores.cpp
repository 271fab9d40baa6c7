#include "drivers/report/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "drivers/results/figure_text.h"

namespace cosift {
namespace {

// Those that were scored on samples which they had not seen, or against controls.
std::vector<ResultEntry> scored_entries(const Summary& summary) {
  if (summary.nested) return {*summary.nested};
  if (summary.command == "cv" || summary.command == "predict" || summary.command == "select")
    return concatenated(summary.results, summary.controls);
  return {};
}

Interval interval_in(const Table& table, const char* estimate, Index row) {
  return {table.numbers(estimate)[row], table.numbers("low")[row], table.numbers("high")[row]};
}

IntervalText score_text(const ResultEntry& entry, const std::string& metric,
                        const ReportedRun& run) {
  if (const Table* table = run.find("metrics")) {
    const Names methods = table->texts("method");
    const Names metrics = table->texts("metric");
    for (Index k = 0; k < table->size(); ++k) {
      if (methods[k] == entry.method && metrics[k] == metric)
        return IntervalText::of(interval_in(*table, "estimate", k));
    }
  }
  return IntervalText::of(
      {entry.metrics.contains(metric) ? entry.metrics.at(metric) : NAN, NAN, NAN});
}

Names metrics_of(const std::vector<ResultEntry>& entries) {
  Names names;
  for (const ResultEntry& entry : entries) {
    for (const auto& [name, value] : entry.metrics) names.push_back(name);
  }
  return names;
}

bool is_main(const std::string& metric) {
  return metric == "auc" || metric == "concordance" || metric == "r2";
}

struct Comparison {
  std::string first;
  std::string second;
  Intervals differences = {};

  void turn_round() {
    std::swap(first, second);
    for (auto& [metric, gap] : differences) gap = {0 - gap.estimate, 0 - gap.high, 0 - gap.low};
  }
};

// A run compares each method with its first in all metrics, and with its best in the main one.
std::vector<Comparison> comparisons_of(const ReportedRun& run) {
  std::vector<Comparison> pairs;
  for (const auto& [name, column] : {std::pair("differences", "method"), {"leads", "best"}}) {
    const Table* table = run.find(name);
    if (table == nullptr) continue;
    const Names firsts = table->texts(column);
    const Names seconds = table->texts("against");
    const Names metrics = table->texts("metric");
    for (Index k = 0; k < table->size(); ++k) {
      auto pair = std::ranges::find_if(pairs, [&](const Comparison& known) {
        return std::minmax(known.first, known.second) == std::minmax(firsts[k], seconds[k]);
      });
      if (pair == pairs.end()) pair = pairs.insert(pair, {firsts[k], seconds[k]});
      if (pair->first != firsts[k]) pair->turn_round();
      pair->differences[metrics[k]] = interval_in(*table, "difference", k);
    }
  }
  for (Comparison& pair : pairs) {
    if (std::ranges::any_of(pair.differences, [](const auto& one) {
          return is_main(one.first) && one.second.estimate < 0;
        }))
      pair.turn_round();
  }
  std::ranges::stable_partition(
      pairs, [&](const Comparison& pair) { return pair.first == run.best_method(); });
  return pairs;
}

const char* verdict_on_gap(const Interval& gap, const std::string& metric) {
  const bool is_clear = gap.low > 0 || gap.high < 0;
  if (!is_clear) return "not clearly different";
  return (gap.low > 0) != is_loss(metric) ? "clearly better" : "clearly worse";
}

KeyFigure figure_of(const Explained& metric, const IntervalText& text) {
  return {metric.label, text.estimate, text.range.empty() ? "" : "95% interval " + text.range,
          metric.meaning};
}

std::vector<KeyFigure> figures_of_fit(const ResultEntry& entry, const ReportedRun& run) {
  std::vector<KeyFigure> figures{
      {"Genes in the model", score_text(entry, "selected", run).estimate, "", ""}};
  if (const Table* curve = run.find("ladder_curve")) {
    if (const auto row = find_name(curve->texts("role"), "suggested"))
      figures.push_back({"Suggested size", figure_text(curve->numbers("size")[*row]),
                         "the fewest that do about as well as the best", ""});
  }
  if (run.tables.contains("sets"))
    figures.push_back({"Credible sets", std::to_string(run.tables.at("sets").size()), "", ""});
  return figures;
}

std::vector<KeyFigure> figures_of_ranking(const std::vector<ResultEntry>& entries,
                                          const ReportedRun& run) {
  std::vector<KeyFigure> figures;
  const auto random = std::ranges::find(entries, "random", &ResultEntry::method);
  for (const char* name : {"top_accuracy", "neighbour_accuracy"}) {
    if (!entries[0].metrics.contains(name) || random == entries.end() ||
        !random->metrics.contains(name))
      continue;
    const Explained metric = run.catalogue.metric(name);
    figures.push_back({metric.label, fmt::format("{:.2f}", entries[0].metrics.at(name)),
                       fmt::format("random genes: {:.2f}", random->metrics.at(name)),
                       metric.meaning});
  }
  return figures;
}

// What the genes add to the covariates, or take away.
void add_gain(std::vector<KeyFigure>& figures, const std::string& method, const ReportedRun& run) {
  for (const Comparison& pair : comparisons_of(run)) {
    if (pair.first != method || pair.second != "covariates") continue;
    for (const auto& [metric, gap] : pair.differences) {
      if (is_main(metric))
        figures.push_back(figure_of({"", "Lead over " + run.labels(pair.second),
                                     "The difference in that figure, on the same samples."},
                                    IntervalText::of(gap)));
    }
  }
}

}  // namespace

Composed scores_of(const Summary& summary, const ReportedRun& run, bool of_calibration) {
  const std::vector<ResultEntry> entries = scored_entries(summary);
  Names header{"metric"};
  for (const ResultEntry& entry : entries) header.push_back(run.labels(entry.method));
  const bool has_room = entries.size() == 1;
  if (has_room) header.emplace_back("meaning");
  Composed scores{Table(header), run.catalogue.metrics(metrics_of(entries))};
  std::erase_if(scores.terms,
                [&](const Explained& metric) { return metric.is_calibration != of_calibration; });
  // A prediction of samples without outcomes has only its count of genes.
  if (summary.command == "predict" && run.find("metrics") == nullptr) scores.terms.clear();
  for (const Explained& metric : scores.terms) {
    std::vector<Cell> row{metric.label};
    for (const ResultEntry& entry : entries)
      row.emplace_back(score_text(entry, metric.name, run).text());
    if (has_room) row.emplace_back(metric.meaning);
    scores.table.add_row(row);
  }
  return scores;
}

Composed differences_of(const ReportedRun& run) {
  Composed found{Table({"metric", "comparison", "difference", "verdict"}), {}};
  for (const Comparison& pair : comparisons_of(run)) {
    Names names;
    for (const auto& [name, gap] : pair.differences) names.push_back(name);
    for (const Explained& metric : run.catalogue.metrics(names)) {
      // Of these, more is neither better nor worse.
      if (metric.is_calibration || metric.name == "assigned") continue;
      const Interval& gap = pair.differences.at(metric.name);
      found.table.add(metric.label,
                      fmt::format("{} against {}", run.labels(pair.first), run.labels(pair.second)),
                      IntervalText::of(gap).text(), verdict_on_gap(gap, metric.name));
    }
  }
  for (const std::string& column : found.table.header())
    found.terms.push_back(run.catalogue.explain("differences", column));
  for (Explained& term : found.terms) term.name.clear();
  return found;
}

std::vector<KeyFigure> key_figures(const Summary& summary, const ReportedRun& run) {
  if (summary.command == "fit" && !summary.results.empty())
    return figures_of_fit(summary.results[0], run);
  const std::vector<ResultEntry> entries = scored_entries(summary);
  if (summary.command == "select" && !entries.empty()) return figures_of_ranking(entries, run);
  const auto best = std::ranges::find(entries, run.best_method(), &ResultEntry::method);
  if (best == entries.end()) return {};
  std::vector<KeyFigure> figures;
  Names shown;
  const auto add = [&](const std::string& metric) {
    if (!best->metrics.contains(metric) || std::ranges::count(shown, metric) > 0) return;
    shown.push_back(metric);
    figures.push_back(figure_of(run.catalogue.metric(metric), score_text(*best, metric, run)));
    if (metric == "selected" && summary.command != "predict")
      figures.back().beneath = "mean over the folds";
    if (metric == "sensitivity" && !run.positive_class().empty())
      figures.back().label += " for " + run.positive_class();
  };
  if (summary.nested) add(best->params.text("metric"));
  for (const char* metric : {"auc", "concordance", "r2"}) add(metric);
  add_gain(figures, best->method, run);
  if (!best->metrics.contains("sensitivity")) add("balanced_accuracy");
  for (const char* metric : {"sensitivity", "specificity", "rmse", "calibration_slope", "p_value"})
    add(metric);
  if (best->method != "covariates") add("selected");
  return figures;
}

}  // namespace cosift
