#include "drivers/results/predictions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace cosift {

namespace {

constexpr Index most_points = 200;
// More lines than colours cannot be told apart.
constexpr Index most_classes_drawn = 12;

void add_curves(Record& record, const std::string& series, const ClassTable& table,
                const std::vector<int>& labels, int target) {
  const ClassCurve curve = ClassCurve::of(table, labels, target);
  if (!curve.has_both()) return;
  const CurvePoint all = curve.points.back();
  const Index count = std::ssize(curve.points);
  const Index shown = std::min(count, most_points);
  for (Index k = 0; k < shown; ++k) {
    const auto [members, others] = curve.points[k * (count - 1) / (shown - 1)];
    record.table("roc", {"series", "step", "false_rate", "true_rate"})
        .add(series, k, others / all.others, members / all.members);
    if (k > 0)
      record.table("precision_recall", {"series", "step", "recall", "precision"})
          .add(series, k, members / all.members, members / (members + others));
  }
  const Index bins = table.samples() < 200 ? 5 : 10;
  std::vector<std::array<double, 3>> totals(bins);
  for (Index i = 0; i < table.samples(); ++i) {
    const double probability = std::exp(table.of(i)[target]);
    auto& [size, predicted, observed] =
        totals[std::min(static_cast<Index>(probability * real(bins)), bins - 1)];
    ++size;
    predicted += probability;
    observed += labels[i] == target ? 1 : 0;
  }
  for (const auto& [size, predicted, observed] : totals) {
    if (size > 0)
      record.table("calibration", {"series", "predicted", "observed", "samples"})
          .add(series, predicted / size, observed / size, size);
  }
}

}  // namespace

Names prediction_header(const Names& classes, const Names& more) {
  Names header{"sample", "predicted"};
  for (const std::string& name : classes) header.push_back("p_" + name);
  return concatenated(header, more);
}

TsvWriter& add_prediction(TsvWriter& table, const std::string& sample_name, const Names& classes,
                          const ClassTable& log_probabilities, Index sample) {
  table.add(sample_name).add(classes[log_probabilities.best(sample)]);
  for (const double value : log_probabilities.of(sample)) table.add(std::exp(value));
  return table;
}

std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows) {
  std::vector<Names> table{{"method"}};
  for (const auto& [name, metrics] : rows) table.push_back({name});
  for (const std::string metric :
       {"accuracy", "balanced_accuracy", "best_accuracy", "nmi", "auc", "log_loss", "stability",
        "mean_correlation", "selected", "p_value"}) {
    if (std::ranges::none_of(rows, [&](const auto& row) { return row.second.contains(metric); }))
      continue;
    table[0].push_back(metric);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const Metrics& metrics = rows[r].second;
      table[r + 1].push_back(metrics.contains(metric) ? fmt::format("{:.{}f}", metrics.at(metric),
                                                                    metric == "selected" ? 1 : 3)
                                                      : "-");
    }
  }
  return aligned_table(table);
}

void record_assessment(Record& record, ResultEntry& entry, const Assessment& assessment,
                       const ClassTable& predictions, const Cohort& cohort) {
  const std::string& method = entry.method;
  for (const auto& [metric, interval] : assessment.intervals) {
    entry.details["intervals"][metric] = {interval.low, interval.high};
    record.table("metrics", {"metric", "method", "estimate", "low", "high"})
        .add(metric, method, interval.estimate, interval.low, interval.high);
  }
  const Names& classes = cohort.classes;
  const std::vector<Indices>& confusion = assessment.confusion;
  entry.details["confusion"] = confusion;
  const ClassTable scored = rows_of(predictions, cohort.known());
  const std::vector<int> labels = pick(cohort.labels, cohort.known());
  Table& counts = record.table("confusion", {"label", "predicted", "count", "share"});
  const bool is_first = counts.rows().empty();
  for (int c = 0; c < std::ssize(classes); ++c) {
    if (classes.size() == 2 ? c == cohort.positive : is_first && c < most_classes_drawn)
      add_curves(record, classes.size() == 2 ? method : classes[c], scored, labels, c);
    const double total = std::max(1.0, real(std::reduce(confusion[c].begin(), confusion[c].end())));
    for (std::size_t k = 0; k < classes.size() && is_first; ++k)
      counts.add(classes[c], classes[k], confusion[c][k], real(confusion[c][k]) / total);
  }
}

std::string describe(const Assessment& assessment) {
  const auto with_interval = [&](const char* metric) {
    const auto [estimate, low, high] = assessment.intervals.at(metric);
    return fmt::format("{:.2f} (95% interval {:.2f} to {:.2f})", estimate, low, high);
  };
  const std::string accuracy = "an accuracy of " + with_interval("accuracy");
  return assessment.intervals.contains("auc")
             ? "an AUC of " + with_interval("auc") + " and " + accuracy
             : accuracy;
}

}  // namespace cosift
