#include "engine/evaluate/intervals.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/base/folds.h"
#include "engine/base/significance.h"
#include "engine/models/sample_groups.h"

namespace cosift {

namespace {

// The independent units: groups of samples, or each sample alone.
class Units {
 public:
  Units(const Scores& scores, std::span<const int> groups) : groups_(members_of(groups)) {
    if (groups_.size() == groups.size()) groups_.clear();
    const auto called = scores.bases.find("accuracy");
    for (const Indices& members : members_of(scores.labels)) {
      const int label = scores.labels[members[0]];
      std::vector<bool> is_member(scores.labels.size());
      for (const Index i : members) is_member[i] = true;
      by_class_[label] = holding(is_member);
      for (const Index i : members)
        is_member[i] = called != scores.bases.end() && called->second[i];
      called_by_class_[label] = holding(is_member);
    }
  }

  bool are_groups() const { return !groups_.empty(); }
  bool are_too_few() const { return are_groups() && std::ssize(groups_) < least_groups; }
  /// How many errors an interval reaches to each side. The error among groups is itself uncertain.
  double reach() const {
    return are_groups() && !are_too_few() ? t_quantile(0.975, real(groups_.size() - 1))
                                          : 1.959963984540054;
  }
  /// For each class that occurs, how many hold a sample of it that a metric counts.
  const std::map<int, double>& by_class(const std::string& metric) const {
    return metric == "balanced_accuracy" ? called_by_class_ : by_class_;
  }

  double holding(const std::vector<bool>& marked) const {
    if (!are_groups()) return real(std::ranges::count(marked, true));
    return real(std::ranges::count_if(groups_, [&](const Indices& group) {
      return std::ranges::any_of(group, [&](Index i) { return marked[i]; });
    }));
  }

  Array totals(const std::vector<double>& influence) const {
    if (!are_groups()) return to_vector(influence);
    Array sums = Array::Zero(std::ssize(groups_));
    for (Index g = 0; g < sums.size(); ++g) {
      for (const Index i : groups_[g]) sums[g] += influence[i];
    }
    return sums;
  }

 private:
  std::vector<Indices> groups_;
  std::map<int, double> by_class_;
  std::map<int, double> called_by_class_;
};

double small_sample_factor(double units) {
  return std::sqrt(units / std::max(units - 1, 1.0));
}

// These are made of a mean for each class, and each mean costs its own class a degree of freedom.
bool is_by_class(const std::string& metric) {
  return metric == "auc" || metric == "balanced_accuracy";
}

// Each unit's share in the error, such that their squares sum to the variance.
Array errors_of(const std::string& metric, std::vector<double> influence,
                const std::vector<int>& labels, const Units& units) {
  if (!is_by_class(metric)) {
    const Array totals = units.totals(influence);
    return totals * small_sample_factor(real(totals.size()));
  }
  for (std::size_t i = 0; i < influence.size(); ++i)
    influence[i] *= small_sample_factor(units.by_class(metric).at(labels[i]));
  return units.totals(influence);
}

Interval wilson(double share, double trials, double z) {
  const double pull = z * z / trials;
  const double half =
      z * std::sqrt(std::max(share * (1 - share), 0.0) / trials + pull / trials / 4);
  return {share, std::clamp((share + pull / 2 - half) / (1 + pull), 0.0, share),
          std::min(1.0, std::max(share, (share + pull / 2 + half) / (1 + pull)))};
}

// Symmetric in the logarithm, as the error of a mean of squares nearly is.
Interval of_positive(double value, double margin) {
  const double factor = value > 0 ? std::exp(margin / value) : 1;
  return {value, value / factor, value * factor};
}

Interval of_r2(double value, double margin) {
  const Interval unexplained = of_positive(1 - value, margin);
  return {value, std::min(value, 1 - unexplained.high), std::max(value, 1 - unexplained.low)};
}

// Symmetric in Fisher's z.
Interval of_correlation(double r, double margin) {
  if (1 - std::abs(r) < 1e-12) return {r, r, r};
  const double half = margin / (1 - r * r);
  return {r, std::min(r, std::tanh(std::atanh(r) - half)),
          std::max(r, std::tanh(std::atanh(r) + half))};
}

Interval symmetric(double value, double margin) {
  return {value, value - margin, value + margin};
}

Interval of_mean_probability(double value, double margin) {
  return {value, std::max(value - margin, 0.0), std::min(value + margin, 1.0)};
}

// How a metric's margin of error gives its interval, or null if the metric is a share.
auto rule_for(const std::string& metric) -> Interval (*)(double, double) {
  if (is_loss(metric)) return of_positive;
  if (metric == "r2") return of_r2;
  if (metric == "calibration_slope") return symmetric;
  if (metric.starts_with("expected")) return of_mean_probability;
  if (metric == "correlation") return of_correlation;
  return nullptr;
}

// The variance that such a metric usually has at a true value, for classes of these sizes. That of
// the AUC is Hanley and McNeil's, in the form of Newcombe (2006).
double usual_variance(const std::string& metric, double value, const Scores& scores,
                      const Units& units) {
  double all = 0;
  for (const auto& [label, size] : units.by_class(metric)) all += size;
  const double pairing = (all / 2 - 1) * ((1 - value) / (2 - value) + value / (1 + value));
  double total = 0;
  double terms = 0;
  for (const auto& [label, size] : units.by_class(metric)) {
    if (metric == "auc" && scores.only_class.value_or(label) != label) continue;
    total += metric == "auc" ? (1 + pairing) / (size * (all - size)) : 1 / size;
    ++terms;
  }
  return value * (1 - value) * total / (terms * terms);
}

// The true values from which the estimate is within z deviations. Their variance is the usual one,
// scaled to the measured one as far as that rests on enough units: near 1 it rests on a few pairs.
Interval score_interval(double value, const Array& errors, double z,
                        const std::function<double(double)>& usual) {
  constexpr double prior_units = 5;
  const double variance = errors.square().sum();
  double scale = 1;
  if (variance > 1e-20 && usual(value) > 0) {
    const double informative = variance * variance / errors.square().square().sum();
    scale = (informative * variance / usual(value) + prior_units) / (informative + prior_units);
  }
  const auto end_towards = [&](double outside) {
    double inside = value;
    for (int halving = 0; halving < 50; ++halving) {
      const double middle = (inside + outside) / 2;
      (std::pow(middle - value, 2) <= z * z * scale * usual(middle) ? inside : outside) = middle;
    }
    return inside;
  };
  return {value, end_towards(0), end_towards(1)};
}

// Wilson's, with as many trials as would give the measured variance. For independent samples those
// are the samples of the base. Groups that are too few to measure it are one trial each.
Interval of_share(double value, const std::vector<double>& influence, const std::vector<bool>& base,
                  const Units& units) {
  const double least = units.holding(base);
  const double variance = units.totals(influence).square().sum() *
                          std::pow(units.are_groups() ? small_sample_factor(least) : 1, 2);
  const double most = real(std::ranges::count(base, true));
  const bool is_measured = variance > 1e-20 && (!units.are_groups() || least >= least_groups);
  return wilson(value, is_measured ? std::min(value * (1 - value) / variance, most) : least,
                units.reach());
}

// Likewise; a score that is about perfect has no variance to go by.
Interval of_concordance(double value, const Array& errors, Index events, double z) {
  const double units = real(errors.size());
  const double variance = errors.square().sum();
  const double fallback = std::min(units, 2 * real(std::max<Index>(events, 1)));
  const double trials = variance > 1e-20 ? value * (1 - value) / variance : fallback;
  return wilson(value, (1 - value) * units < 1 ? std::min(trials, fallback) : trials, z);
}

// Each class's average precision is about as sure as a share of its members.
Interval of_precision(const Scores& scores, const Units& units) {
  double inverses = 0;
  double terms = 0;
  for (const auto& [label, size] : units.by_class("pr_auc")) {
    if (scores.only_class.value_or(label) != label) continue;
    inverses += 1 / size;
    ++terms;
  }
  return wilson(scores.metrics.at("pr_auc"), terms * terms / inverses, units.reach());
}

Intervals without_bounds(Intervals intervals) {
  for (auto& [name, interval] : intervals) interval.low = interval.high = NAN;
  return intervals;
}

}  // namespace

Scores mean_scores(std::span<const Scores> repeats) {
  Scores mean;
  if (!repeats.empty()) mean = {.labels = repeats[0].labels, .only_class = repeats[0].only_class};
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
    for (const auto& [name, base] : repeat.bases) {
      std::vector<bool>& any = mean.bases.try_emplace(name, base).first->second;
      for (std::size_t i = 0; i < base.size(); ++i) any[i] = any[i] || base[i];
    }
  }
  for (auto& [name, value] : mean.metrics) value /= having(name);
  return mean;
}

Scores joined(Scores first, Scores second) {
  first.metrics.merge(second.metrics);
  first.influence.merge(second.influence);
  first.bases.merge(second.bases);
  return first;
}

Intervals intervals_of(const Scores& scores, std::span<const int> groups, Index events) {
  const Units units(scores, groups);
  Intervals intervals;
  for (const auto& [name, influence] : scores.influence) {
    const double value = scores.metrics.at(name);
    if (scores.bases.contains(name)) {
      intervals[name] = of_share(value, influence, scores.bases.at(name), units);
      continue;
    }
    const Array errors = errors_of(name, influence, scores.labels, units);
    if (const auto rule = rule_for(name)) {
      intervals[name] = rule(value, units.reach() * errors.matrix().norm());
    } else if (is_by_class(name)) {
      intervals[name] =
          score_interval(value, errors, units.reach(), [&, &metric = name](double truth) {
            return usual_variance(metric, truth, scores, units);
          });
    } else {
      intervals[name] = of_concordance(value, errors, events, units.reach());
    }
  }
  if (scores.metrics.contains("pr_auc")) intervals["pr_auc"] = of_precision(scores, units);
  return units.are_too_few() ? without_bounds(intervals) : intervals;
}

Intervals paired_differences(const Scores& a, const Scores& b, std::span<const int> groups) {
  const Units units(a, groups);
  Intervals differences;
  for (auto [name, influence] : a.influence) {
    if (!b.influence.contains(name)) continue;
    std::ranges::transform(influence, b.influence.at(name), influence.begin(), std::minus());
    const double difference = a.metrics.at(name) - b.metrics.at(name);
    const double half = units.reach() * errors_of(name, influence, a.labels, units).matrix().norm();
    differences[name] = symmetric(difference, half);
  }
  return units.are_too_few() ? without_bounds(differences) : differences;
}

}  // namespace cosift
