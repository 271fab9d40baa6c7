#include "engine/models/score_tests.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/base/significance.h"
#include "engine/models/standardisation.h"

namespace cosift {

namespace {

// Collective.
std::vector<ClassDifference> correlation_tests(const Design& design, const Family& family) {
  // Keeps the statistic finite for a feature that is the response.
  constexpr double least_unexplained = 1e-16;
  const double n = real(design.samples());
  const Loss null = family.at(design, Vector::Zero(design.columns()));
  std::vector<ClassDifference> tests(design.features());
  for (Index j = 0; j < design.features() && n > 2; ++j) {
    const double r = -null.gradient(j, 0) / n;
    const double t = r * std::sqrt((n - 2) / std::max(1 - r * r, least_unexplained));
    tests[j] = {t, f_tail(t * t, 1, n - 2)};
  }
  return tests;
}

// Collective.
Vector risk_set_sizes(const Cox& cox) {
  Vector sizes = Vector::Zero(cox.deaths.size());
  for (const Index set : cox.last_set) {
    if (set >= 0) ++sizes[set];
  }
  cox.comm.sum(entries(sizes));
  for (Index set = sizes.size() - 2; set >= 0; --set) sizes[set] += sizes[set + 1];
  return sizes;
}

// Collective. For each feature, Σ over the events of its squared mean in the risk set.
//
// Each set's means cost a reduction, and there may be as many sets as samples. So large sets that
// are nearly the same share the means of the middle one, which moves z by up to 1e-4 of itself.
Array squared_risk_means(const Design& design, const Cox& cox) {
  constexpr double largest_exact = 1024;
  constexpr double nearly_the_same = 1.005;
  const Vector sizes = risk_set_sizes(cox);
  Indices latest_first = sequence(cox.samples());
  std::ranges::sort(latest_first, std::greater(), [&](Index i) { return cox.last_set[i]; });
  auto next = latest_first.begin();
  Array sums = Array::Zero(design.features());
  Array total = sums;
  for (Range sets{sizes.size(), 0}; sets.begin > 0;) {
    sets = {sets.begin - 1, sets.begin};
    const double smallest = sizes[sets.begin];
    while (sets.begin > 0 && smallest > largest_exact &&
           sizes[sets.begin - 1] < nearly_the_same * smallest)
      --sets.begin;
    const Index middle = (sets.begin + sets.end) / 2;
    Indices joining;
    while (next != latest_first.end() && cox.last_set[*next] >= middle) joining.push_back(*next++);
    sums +=
        design.subset(sorted(joining)).transpose_times(Vector::Ones(std::ssize(joining))).array();
    total += cox.deaths.segment(sets.begin, sets.size()).sum() * (sums / sizes[middle]).square();
  }
  return total;
}

// Collective. The score's variance is the feature's variance in each event's risk set, summed.
std::vector<ClassDifference> cox_tests(const Design& design, const Family& family) {
  constexpr double rounding = 1e-10;
  const Cox& cox = std::get<Cox>(family.likelihood());
  const Loss null = family.at(design, Vector::Zero(design.columns()));
  const Array squares = design.weighted_squares((null.residuals + cox.events).cwiseMax(0));
  const Array variances = squares - squared_risk_means(design, cox);
  std::vector<ClassDifference> tests(design.features());
  for (Index j = 0; j < design.features(); ++j) {
    if (variances[j] <= rounding * std::max(squares[j], 1.0)) continue;
    const double z = -null.gradient(j, 0) / std::sqrt(variances[j]);
    tests[j] = {z, std::erfc(std::abs(z) / std::sqrt(2))};
  }
  return tests;
}

}  // namespace

std::vector<ClassDifference> score_tests(const Design& design, const TrainingSet& training) {
  TrainingSet unweighted = training;
  unweighted.weights.reset();
  const Family family = joint_family(unweighted, ResponseScale::of(unweighted));
  return training.outcome == Outcome::survival ? cox_tests(design, family)
                                               : correlation_tests(design, family);
}

}  // namespace cosift
