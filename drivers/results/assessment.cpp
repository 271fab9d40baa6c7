#include "drivers/results/assessment.h"

#include <algorithm>
#include <cmath>

#include "drivers/results/figure_text.h"
#include "drivers/results/outcome_charts.h"
#include "drivers/results/reliability.h"
#include "engine/evaluate/outcome_scores.h"

namespace cosift {
namespace {

// An rmse is in the response's own unit, which may be of any size.
std::string figure(const std::string& metric, double value) {
  return metric == "rmse" ? fmt::format("{:.4g}", value)
                          : fmt::format("{:.{}f}", value, metric == "selected" ? 1 : 3);
}

const Names rates{"sensitivity", "specificity", "ppv", "npv"};

void record_classes(Record& record, ResultEntry& entry, const Assessment& assessment,
                    const Cohort& cohort) {
  Names header{"method", "class"};
  for (const std::string& rate : rates)
    header.insert(header.end(), {rate, rate + "_low", rate + "_high"});
  for (std::size_t c = 0; c < assessment.by_class.size(); ++c) {
    const Intervals& intervals = assessment.by_class[c];
    std::vector<Cell> row{entry.method, cohort.outcome.classes[c]};
    for (const std::string& rate : rates) {
      const auto [estimate, low, high] =
          intervals.contains(rate) ? intervals.at(rate) : Interval{NAN, NAN, NAN};
      row.insert(row.end(), {estimate, low, high});
      if (intervals.contains(rate))
        entry.details["by_class"][cohort.outcome.classes[c]][rate] = {
            {"estimate", estimate}, {"low", low}, {"high", high}};
    }
    record.table("classes", header).add_row(row);
  }
}

}  // namespace

std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows) {
  std::vector<Names> table{{"method"}};
  for (const auto& [name, metrics] : rows) table.push_back({name});
  for (const std::string metric :
       {"accuracy", "balanced_accuracy", "assigned", "best_accuracy", "nmi", "auc", "log_loss",
        "concordance", "r2", "rmse", "correlation", "stability", "mean_correlation", "selected",
        "p_value"}) {
    if (std::ranges::none_of(rows, [&](const auto& row) { return row.second.contains(metric); }))
      continue;
    table[0].push_back(metric);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const Metrics& metrics = rows[r].second;
      table[r + 1].push_back(metrics.contains(metric) ? figure(metric, metrics.at(metric)) : "-");
    }
  }
  return aligned_table(table);
}

void record_assessment(Record& record, ResultEntry& entry, const Assessment& assessment,
                       const PredictionTable& predictions, const Cohort& cohort) {
  const std::string& method = entry.method;
  for (const auto& [metric, interval] : assessment.intervals) {
    if (interval.has_bounds()) entry.details["intervals"][metric] = {interval.low, interval.high};
    record.table("metrics", {"metric", "method", "estimate", "low", "high"})
        .add(metric, method, interval.estimate, interval.low, interval.high);
  }
  record_reliability(record, entry, assessment, cohort);
  const PredictionTable scored = rows_of(predictions, cohort.outcome.known());
  const Outcome truth = cohort.outcome.subset(cohort.outcome.known());
  if (cohort.outcome.kind == OutcomeKind::classes) {
    entry.details["confusion"] = assessment.confusion;
    record_classes(record, entry, assessment, cohort);
    draw_classes(record, method, assessment.confusion, scored, truth.labels, cohort);
  } else if (assessment.risk_groups) {
    if (const auto p = assessment.risk_groups->log_rank_p) entry.details["log_rank_p"] = *p;
    draw_survival(record, method, *assessment.risk_groups);
  } else {
    draw_regression(record, method, scored.values, truth.responses);
  }
}

void record_differences(Record& record, ResultEntry& entry, const std::string& first,
                        const Intervals& differences) {
  Json& json = entry.details["paired_differences"] = {{"against", first}};
  for (const auto& [metric, interval] : differences) {
    json[metric] = {
        {"difference", interval.estimate}, {"low", interval.low}, {"high", interval.high}};
    record.table("differences", {"method", "against", "metric", "difference", "low", "high"})
        .add(entry.method, first, metric, interval.estimate, interval.low, interval.high);
  }
}

void say_rates(Console& console, const std::string& method, const Assessment& assessment,
               const Cohort& cohort) {
  Names parts;
  for (const std::string& rate : rates) {
    if (!assessment.intervals.contains(rate)) continue;
    parts.push_back(rate + " " + with_bounds(assessment.intervals.at(rate), ""));
  }
  if (!parts.empty())
    console.say(fmt::format("{} for {}: {}.", method,
                            cohort.outcome.classes[cohort.outcome.positive], list_names(parts)));
}

PrimaryMetric PrimaryMetric::of(OutcomeKind outcome) {
  const std::string metric = metrics_for(outcome)[0];
  if (outcome == OutcomeKind::continuous) return {metric, "an", "R²", 0};
  if (outcome == OutcomeKind::survival) return {metric, "a", "concordance", 0.5};
  return {metric, "an", "AUC", 0.5};
}

std::string describe(const Assessment& assessment) {
  Names parts;
  for (const auto& [metric, words] : {std::pair("auc", "an AUC"),
                                      {"accuracy", "an accuracy"},
                                      {"concordance", "a concordance"},
                                      {"r2", "an R²"}}) {
    if (!assessment.intervals.contains(metric)) continue;
    parts.push_back(fmt::format("{} of {}", words,
                                with_bounds(assessment.intervals.at(metric), "95% interval ")));
  }
  if (const auto assigned = assessment.metrics.find("assigned");
      assigned != assessment.metrics.end() && assigned->second < 1 && !parts.empty()) {
    parts.back() +=
        assigned->second == 0
            ? ", and called no sample"
            : fmt::format(" among the {:.3g}% of samples that it called", 100 * assigned->second);
  }
  if (parts.empty()) return "no score, since no two outcomes could be compared";
  if (!assessment.intervals.begin()->second.has_bounds())
    parts.back() += ", from too few groups for an interval";
  return parts.size() == 1 ? parts[0] : parts[0] + " and " + parts[1];
}

}  // namespace cosift
