#include "engine/evaluate/metrics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/evaluate/calls.h"
#include "engine/families/logistic.h"

namespace cosift {

namespace {

// Adds a metric that is the mean of one value a sample.
void add_mean(Scores& scores, const std::string& name, std::vector<double> values) {
  const double count = real(values.size());
  const double mean = scores.metrics[name] =
      std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : values) value = (value - mean) / count;
  scores.influence[name] = std::move(values);
}

// The influence on the area is DeLong's: the share of its pairs that each sample wins.
void add_areas(Scores& scores, const PredictionTable& table, std::span<const int> labels,
               int positive) {
  double roc = 0;
  double precision = 0;
  double curves = 0;
  std::vector<double> influence(labels.size());
  for (int target = 0; target < table.classes; ++target) {
    if (table.classes == 2 && target != positive) continue;
    const ClassCurve curve = ClassCurve::of(table, labels, target);
    if (!curve.has_both()) continue;
    const double area = curve.area_under_roc();
    roc += area;
    precision += curve.average_precision();
    ++curves;
    const CurvePoint all = curve.points.back();
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const CurvePoint with = curve.points[curve.point_of[i]];
      const CurvePoint above = curve.points[curve.point_of[i] - 1];
      influence[i] += labels[i] == target
                          ? (1 - (with.others + above.others) / 2 / all.others - area) / all.members
                          : ((with.members + above.members) / 2 / all.members - area) / all.others;
    }
  }
  if (curves == 0) return;
  for (double& share : influence) share /= curves;
  scores.metrics["auc"] = roc / curves;
  scores.metrics["pr_auc"] = precision / curves;
  scores.influence["auc"] = std::move(influence);
}

}  // namespace

ClassCurve ClassCurve::of(const PredictionTable& log_probabilities, std::span<const int> labels,
                          int target) {
  constexpr double rounding = 1e-9;
  // Log-odds order samples as the probability does, but without its rounding to 1.
  std::vector<double> odds;
  for (Index i = 0; i < log_probabilities.samples(); ++i) {
    const auto row = log_probabilities.of(i);
    // 1 − p keeps its digits unless p is near 1, and only then are the others summed.
    const bool is_unlikely = row[target] < -1;
    double rest = is_unlikely ? std::log1p(-std::exp(row[target])) : -INFINITY;
    for (int c = 0; c < log_probabilities.classes && !is_unlikely; ++c) {
      if (c != target) rest = row[c] + softplus(rest - row[c]);
    }
    odds.push_back(row[target] - rest);
  }
  Indices order = sequence(std::ssize(odds));
  std::ranges::sort(order, std::greater(), [&](Index i) { return odds[i]; });
  ClassCurve curve{{{0, 0}}, Indices(odds.size())};
  double threshold = INFINITY;
  for (const Index i : order) {
    if (odds[i] < threshold) {
      threshold = odds[i] - rounding;
      curve.points.push_back(curve.points.back());
    }
    ++(labels[i] == target ? curve.points.back().members : curve.points.back().others);
    curve.point_of[i] = std::ssize(curve.points) - 1;
  }
  return curve;
}

double ClassCurve::area_under_roc() const {
  double pairs_won = 0;
  for (std::size_t k = 1; k < points.size(); ++k) {
    pairs_won +=
        (points[k].others - points[k - 1].others) * (points[k].members + points[k - 1].members) / 2;
  }
  return pairs_won / (points.back().members * points.back().others);
}

double ClassCurve::average_precision() const {
  double total = 0;
  for (std::size_t k = 1; k < points.size(); ++k) {
    total += (points[k].members - points[k - 1].members) * points[k].members /
             (points[k].members + points[k].others);
  }
  return total / points.back().members;
}

Scores classification_scores(const PredictionTable& log_probabilities, std::span<const int> labels,
                             int positive) {
  if (labels.empty()) return {};
  std::vector<double> losses;
  std::vector<double> squares;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    const auto row = log_probabilities.of(i);
    losses.push_back(-row[labels[i]]);
    double square = 0;
    for (int c = 0; c < log_probabilities.classes; ++c)
      square += std::pow(std::exp(row[c]) - (c == labels[i] ? 1 : 0), 2);
    squares.push_back(log_probabilities.classes == 2 ? square / 2 : square);
  }
  Scores scores{
      .labels = {labels.begin(), labels.end()},
      .only_class = log_probabilities.classes == 2 ? std::optional(positive) : std::nullopt};
  add_accuracies(scores, log_probabilities, labels);
  if (log_probabilities.classes == 2)
    add_rates(scores, calls_of(log_probabilities), labels, positive);
  add_mean(scores, "log_loss", losses);
  add_mean(scores, "brier", squares);
  add_areas(scores, log_probabilities, labels, positive);
  return scores;
}

PredictionTable rows_of(const PredictionTable& table, const Indices& samples) {
  PredictionTable rows{table.classes, {}};
  for (const Index i : samples) rows.append(table, i);
  return rows;
}

std::vector<Indices> confusion_matrix(const PredictionTable& log_probabilities,
                                      std::span<const int> labels, std::vector<Indices> counts) {
  counts.resize(log_probabilities.classes, Indices(log_probabilities.classes));
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (const int call = log_probabilities.call(i); call != no_call) ++counts[labels[i]][call];
  }
  return counts;
}

bool is_loss(const std::string& metric) {
  return metric == "log_loss" || metric.starts_with("brier") || metric == "rmse";
}

}  // namespace cosift
