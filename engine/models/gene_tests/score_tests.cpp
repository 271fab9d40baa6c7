#include "engine/models/gene_tests/score_tests.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/base/significance.h"
#include "engine/models/adjusted_features.h"

namespace cosift {

namespace {

Vector hazards_of(const Cox& cox, const Loss& loss) {
  // Covariates that order the events perfectly give margins without end.
  constexpr double largest_margin = 300;
  return (loss.margins + cox.offsets).array().min(largest_margin).max(-largest_margin).exp();
}

// Collective.
std::vector<ClassDifference> correlation_tests(const Design& design, const Family& family) {
  // Keeps the statistic finite for a feature that is the response.
  constexpr double least_residual = 1e-16;
  const AdjustedFeatures features(design, family.weights());
  const Vector correlations =
      features.against(std::get<Gaussian>(family.likelihood()).responses).correlations;
  const double freedom = real(design.samples() - features.rank() - 1);
  std::vector<ClassDifference> tests(design.features());
  for (Index k = 0; k < correlations.size() && freedom > 0; ++k) {
    const double r = correlations[k];
    const double t = r * std::sqrt(freedom / std::max(1 - r * r, least_residual));
    tests[features.positions()[k]] = {t, t_tails(t, freedom)};
  }
  return tests;
}

// Collective. For each feature, Σ over the events of its squared mean in the risk set,
// in which a sample counts by its hazard.
//
// Each set's means cost a reduction, and there may be as many sets as samples. So large sets that
// are nearly the same share the means of the middle one, which moves z by up to 1e-4 of itself.
Array squared_risk_means(const Design& design, const Cox& cox, const Vector& hazards) {
  constexpr double largest_exact = 1024;
  constexpr double nearly_the_same = 1.005;
  const Vector sizes = cox.totals_by_set(Vector::Ones(cox.samples()));
  const Vector totals = cox.totals_by_set(hazards);
  Indices latest_first = sequence(cox.samples());
  std::ranges::sort(latest_first, std::greater(), [&](Index i) { return cox.last_set[i]; });
  auto next = latest_first.begin();
  Array sums = Array::Zero(design.columns());
  Array total = sums;
  for (Range sets{sizes.size(), 0}; sets.begin > 0;) {
    sets = {sets.begin - 1, sets.begin};
    const double smallest = sizes[sets.begin];
    if (!cox.holds_next(sets.begin)) sums.setZero();
    while (sets.begin > 0 && smallest > largest_exact && cox.holds_next(sets.begin - 1) &&
           sizes[sets.begin - 1] < nearly_the_same * smallest)
      --sets.begin;
    const Index middle = (sets.begin + sets.end) / 2;
    Indices joining;
    for (; next != latest_first.end() && cox.last_set[*next] >= middle; ++next) {
      if (cox.strata[*next] == cox.set_strata[middle]) joining.push_back(*next);
    }
    joining = sorted(joining);
    sums += design.subset(joining).transpose_times(hazards(joining)).array();
    total += cox.deaths.segment(sets.begin, sets.size()).sum() * (sums / totals[middle]).square();
  }
  return total;
}

// Collective. x'Hx for each feature. For Cox that is its variance in each event's risk set, summed.
Array informations(const Design& design, const Family& family, const Loss& null) {
  const auto* cox = std::get_if<Cox>(&family.likelihood());
  if (cox == nullptr) return design.weighted_squares(family.curvatures(null));
  return design.weighted_squares((null.residuals + cox->events).cwiseMax(0)).array() -
         squared_risk_means(design, *cox, hazards_of(*cox, null));
}

}  // namespace

Matrix score_shares(const Design& design, const Family& family, const NullModel& null) {
  Matrix terms = fixed_terms_of(design);
  const auto* cox = std::get_if<Cox>(&family.likelihood());
  if (cox == nullptr) return -(null.loss.residuals.col(0).asDiagonal() * terms);
  const Vector hazards = cox->weights.cwiseProduct(hazards_of(*cox, null.loss));
  const Vector totals = cox->totals_by_set(hazards);
  for (auto term : terms.colwise()) {
    const Vector means = cox->totals_by_set(hazards.cwiseProduct(term)).cwiseQuotient(totals);
    for (Index i = 0; i < term.size(); ++i) {
      const Index set = cox->last_set[i];
      term[i] = set < 0 ? 0 : cox->weights[i] * cox->events[i] * (term[i] - means[set]);
    }
  }
  return terms - null.curved_terms;
}

std::vector<ClassDifference> score_tests(const Design& design, const Family& family) {
  constexpr double rounding = 1e-10;
  if (family.traits().has_noise_scale) return correlation_tests(design, family);
  const NullModel null = NullModel::of(design, family);
  const Vector scores = -design.transpose_times(null.loss.residuals);
  Array variances = informations(design, family, null.loss);
  if (null.root.size() > 0)
    variances -=
        design.transpose_times(null.curved_terms * null.root).rowwise().squaredNorm().array();
  std::vector<ClassDifference> tests(design.features());
  for (Index j = 0; j < design.features(); ++j) {
    if (variances[j] <= rounding * real(design.samples())) continue;
    const double z = scores[j] / std::sqrt(variances[j]);
    tests[j] = {z, t_tails(z, INFINITY)};
  }
  return tests;
}

}  // namespace cosift
