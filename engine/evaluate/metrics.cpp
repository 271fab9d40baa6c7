#include "engine/evaluate/metrics.h"

#include <algorithm>

namespace cosift {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Orders samples as the probability of `target` does, but without its rounding to 1.
std::vector<double> scores_for(const ClassTable& log_probabilities, int target) {
  std::vector<double> scores;
  for (Index i = 0; i < log_probabilities.samples(); ++i) {
    const auto row = log_probabilities.of(i);
    scores.push_back(row.size() == 2 ? row[target] - row[1 - target] : row[target]);
  }
  return scores;
}

}  // namespace

std::optional<double> area_under_roc(std::span<const double> scores, std::span<const int> labels,
                                     int target) {
  Indices order = sequence(std::ssize(scores));
  std::ranges::sort(order, {}, [&](Index i) { return scores[i]; });
  double members = 0;
  double others = 0;
  double pairs_won = 0;
  for (auto first = order.begin(); first != order.end();) {
    const auto last =
        std::find_if(first + 1, order.end(), [&](Index i) { return scores[i] != scores[*first]; });
    const auto tied_members = static_cast<double>(
        std::count_if(first, last, [&](Index i) { return labels[i] == target; }));
    const double tied_others = static_cast<double>(last - first) - tied_members;
    pairs_won += tied_members * (others + tied_others / 2);
    members += tied_members;
    others += tied_others;
    first = last;
  }
  if (members == 0 || others == 0) return std::nullopt;
  return pairs_won / (members * others);
}

Metrics classification_metrics(const ClassTable& log_probabilities, std::span<const int> labels) {
  if (labels.empty()) return {};
  std::vector<double> sizes(log_probabilities.classes);
  std::vector<double> hits(log_probabilities.classes);
  double loss = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    ++sizes[labels[i]];
    if (log_probabilities.best(i) == labels[i]) ++hits[labels[i]];
    loss -= log_probabilities.of(i)[labels[i]];
  }
  std::vector<double> recalls;
  std::vector<double> areas;
  for (int c = 0; c < log_probabilities.classes; ++c) {
    if (sizes[c] > 0) recalls.push_back(hits[c] / sizes[c]);
    if (const auto area = area_under_roc(scores_for(log_probabilities, c), labels, c)) {
      areas.push_back(*area);
    }
  }
  const auto count = static_cast<double>(labels.size());
  Metrics metrics{{"accuracy", std::reduce(hits.begin(), hits.end()) / count},
                  {"balanced_accuracy", mean(recalls)},
                  {"log_loss", loss / count}};
  if (!areas.empty()) metrics["auc"] = mean(areas);
  return metrics;
}

std::optional<double> selection_stability(std::span<const Indices> selections, Index features) {
  std::map<Index, double> counts;
  for (const Indices& selection : selections) {
    for (const Index feature : selection) ++counts[feature];
  }
  const auto k = static_cast<double>(selections.size());
  const auto p = static_cast<double>(features);
  double size = 0;
  double variance = 0;
  for (const auto& [feature, count] : counts) {
    size += count / k;
    variance += count * (k - count) / (k * (k - 1));
  }
  if (k < 2 || size == 0 || size == p) return std::nullopt;
  return 1 - variance / (size * (1 - size / p));
}

}  // namespace cosift
