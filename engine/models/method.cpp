#include "engine/models/method.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/ranking.h"

namespace cosift {

Ranking Ranking::of(const Samples& samples, const Indices& scored, std::span<const double> scores) {
  Ranking ranking{samples.comm.from_root(pick(scored, best_first(scores))),
                  std::vector<double>(samples.matrix.columns())};
  for (std::size_t j = 0; j < scored.size(); ++j) ranking.scores[scored[j]] = scores[j];
  std::ranges::set_difference(samples.features, scored, std::back_inserter(ranking.order));
  return ranking;
}

void Ranking::put_first(const Indices& features) {
  std::ranges::stable_partition(order,
                                [&](Index j) { return std::ranges::binary_search(features, j); });
}

Names warnings_of_empty_parts(const Fit& fit, const Params& /*params*/,
                              std::optional<Index> /*top*/, const Cohort& cohort) {
  const bool is_alone = cohort.covariates.empty();
  Names warnings;
  for (const LinearPredictor& part : fit.model.parts) {
    if (!part.terms.empty()) continue;
    warnings.push_back(
        cohort.outcome.kind == OutcomeKind::classes
            ? fmt::format("no gene was selected for class '{}': its model is the intercept {}.",
                          cohort.outcome.classes[part.target],
                          is_alone ? "alone" : "and the covariates")
            : fmt::format(
                  "no gene was selected: the model {}.",
                  is_alone ? "predicts the same for every sample" : "has the covariates alone"));
  }
  return warnings;
}

void Method::require_sample_count(Index samples) const {
  if (samples <= most_samples) return;
  throw input_error(
      "{} works on matrices of all pairs of samples, so it takes at most {} samples, and this has "
      "{}. Use ucmaufs or mds-aufs, which have no such limit.",
      name, most_samples, samples);
}

}  // namespace cosift
