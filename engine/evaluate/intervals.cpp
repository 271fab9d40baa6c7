#include "engine/evaluate/intervals.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "engine/base/folds.h"

namespace cosift {

namespace {

constexpr double z = 1.959963984540054;

struct Spread {
  double variance;
  double units;
};

Spread spread_of(const std::vector<double>& influence, std::span<const int> groups) {
  std::vector<double> totals = influence;
  if (!groups.empty()) {
    totals.clear();
    for (const Indices& group : members_of(groups)) {
      const std::vector<double> shares = pick(influence, group);
      totals.push_back(std::reduce(shares.begin(), shares.end()));
    }
  }
  const double units = real(totals.size());
  return {std::inner_product(totals.begin(), totals.end(), totals.begin(), 0.0) * units /
              std::max(units - 1, 1.0),
          units};
}

Interval wilson(double share, double trials) {
  const double pull = z * z / trials;
  const double half =
      z * std::sqrt(std::max(share * (1 - share), 0.0) / trials + pull / trials / 4);
  return {share, std::clamp((share + pull / 2 - half) / (1 + pull), 0.0, share),
          std::min(1.0, std::max(share, (share + pull / 2 + half) / (1 + pull)))};
}

// Symmetric in the logarithm, as the error of a mean of squares nearly is.
Interval of_positive(double value, double error) {
  const double factor = value > 0 ? std::exp(z * error / value) : 1;
  return {value, value / factor, value * factor};
}

Interval of_r2(double value, double error) {
  const Interval unexplained = of_positive(1 - value, error);
  return {value, std::min(value, 1 - unexplained.high), std::max(value, 1 - unexplained.low)};
}

// Symmetric in Fisher's z.
Interval of_correlation(double r, double error) {
  if (1 - std::abs(r) < 1e-12) return {r, r, r};
  const double half = z * error / (1 - r * r);
  return {r, std::min(r, std::tanh(std::atanh(r) - half)),
          std::max(r, std::tanh(std::atanh(r) + half))};
}

Interval of_loss(double value, double error) {
  return {value, std::max(0.0, value - z * error), value + z * error};
}

// How a metric's standard error gives its interval, or null if the metric is a share.
auto rule_for(const std::string& metric) -> Interval (*)(double, double) {
  if (metric == "rmse") return of_positive;
  if (metric == "r2") return of_r2;
  if (metric == "correlation") return of_correlation;
  return is_loss(metric) ? of_loss : nullptr;
}

}  // namespace

Scores mean_scores(std::span<const Scores> repeats) {
  Scores mean;
  const auto having = [&](const std::string& name) {
    return real(std::ranges::count_if(
        repeats, [&](const Scores& repeat) { return repeat.metrics.contains(name); }));
  };
  for (const Scores& repeat : repeats) {
    for (const auto& [name, value] : repeat.metrics) mean.metrics[name] += value;
    for (const auto& [name, shares] : repeat.influence) {
      std::vector<double>& total = mean.influence[name];
      total.resize(shares.size());
      const double count = having(name);
      for (std::size_t i = 0; i < shares.size(); ++i) total[i] += shares[i] / count;
    }
  }
  for (auto& [name, value] : mean.metrics) value /= having(name);
  return mean;
}

Intervals intervals_of(const Scores& scores, std::span<const int> groups, Index members) {
  Intervals intervals;
  for (const auto& [name, influence] : scores.influence) {
    const double value = scores.metrics.at(name);
    const auto [variance, units] = spread_of(influence, groups);
    if (const auto rule = rule_for(name)) {
      intervals[name] = rule(value, std::sqrt(variance));
      continue;
    }
    // As many trials as would give this variance; a score that is about perfect has none to go by.
    const double fallback =
        name == "accuracy" ? units : std::min(units, 2 * real(std::max<Index>(members, 1)));
    const double trials = variance > 1e-20 ? value * (1 - value) / variance : fallback;
    intervals[name] = wilson(value, (1 - value) * units < 1 ? std::min(trials, fallback) : trials);
  }
  if (scores.metrics.contains("pr_auc"))
    intervals["pr_auc"] = wilson(scores.metrics.at("pr_auc"), real(members));
  return intervals;
}

Intervals paired_differences(const Scores& a, const Scores& b, std::span<const int> groups) {
  Intervals differences;
  for (auto [name, influence] : a.influence) {
    if (!b.influence.contains(name)) continue;
    std::ranges::transform(influence, b.influence.at(name), influence.begin(), std::minus());
    const double difference = a.metrics.at(name) - b.metrics.at(name);
    const double half = z * std::sqrt(spread_of(influence, groups).variance);
    differences[name] = {difference, difference - half, difference + half};
  }
  return differences;
}

}  // namespace cosift
