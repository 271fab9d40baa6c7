#include "engine/models/preparation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/matrix/moments.h"

namespace cosift {

namespace {

// Collective.
Indices expressed_features(const Samples& samples, const Preparation& preparation) {
  // Counting those at or below the bar would visit the zeros of a sparse matrix.
  std::vector<double> above(samples.matrix.columns());
  for (const Index row : samples.rows) {
    samples.matrix.for_each_stored(row, [&](Index j, auto value) {
      if (value > static_cast<decltype(value)>(preparation.least_value)) ++above[j];
    });
  }
  samples.comm.sum(above);
  Indices kept = samples.features;
  std::erase_if(kept, [&](Index j) { return above[j] < real(preparation.least_samples); });
  return kept;
}

// Collective.
RowMatrix with_gaps_filled(const Samples& samples) {
  const RowMatrix& matrix = samples.matrix;
  std::vector<double> sums(matrix.columns());
  std::vector<double> counts(matrix.columns(), real(samples.local_count()));
  std::vector<double> stored(matrix.columns());
  std::vector<double> least(matrix.columns(), INFINITY);
  std::vector<double> negated_most(matrix.columns(), INFINITY);
  bool has_gaps = false;
  for (const Index row : samples.rows) {
    matrix.for_each_stored(row, [&](Index j, double value) {
      if (std::isnan(value)) {
        has_gaps = true;
        --counts[j];
      } else {
        sums[j] += value;
        ++stored[j];
        least[j] = std::min(least[j], value);
        negated_most[j] = std::min(negated_most[j], -value);
      }
    });
  }
  for (auto* totals : {&sums, &counts, &stored}) samples.comm.sum(*totals);
  for (auto* bounds : {&least, &negated_most}) samples.comm.min(*bounds);
  if (!has_gaps) return matrix;
  std::vector<double> means;
  for (Index j = 0; j < matrix.columns(); ++j) {
    // A constant feature must stay exactly so: standardising would blow its rounding up.
    const bool constant = least[j] == -negated_most[j] && stored[j] == counts[j];
    means.push_back(constant ? least[j] : sums[j] / std::max(counts[j], 1.0));
  }
  return matrix.filled(std::move(means));
}

Indices best_first_of(const Indices& features, const std::vector<double>& scores) {
  return pick(features, best_first(pick(scores, features)));
}

}  // namespace

Indices highest_duplicates(const Indices& features, const Indices& first_duplicate,
                           const std::vector<double>& means) {
  std::vector<bool> taken(first_duplicate.size());
  Indices kept;
  for (const Index j : best_first_of(features, means)) {
    if (!taken[first_duplicate[j]]) kept.push_back(j);
    taken[first_duplicate[j]] = true;
  }
  return sorted(kept);
}

Indices Preparation::included_among(Indices features) const {
  std::erase_if(features, [&](Index j) {
    return !std::ranges::binary_search(included, first_duplicate.empty() ? j : first_duplicate[j]);
  });
  return features;
}

Samples prepared(Samples samples, const Preparation& preparation) {
  Indices& features = samples.features;
  const auto keep = [&](Indices passed) {
    features = distinct(concatenated(std::move(passed), preparation.included_among(features)));
  };
  if (!preparation.penalty_factors.empty())
    std::erase_if(features, [&](Index j) { return std::isinf(preparation.penalty_factors[j]); });
  if (preparation.least_samples > 0) keep(expressed_features(samples, preparation));
  if (preparation.impute) samples.matrix = with_gaps_filled(samples);
  if (preparation.first_duplicate.empty() && preparation.top_variance == 0) return samples;
  const ColumnMoments moments = column_moments(samples);
  if (!preparation.first_duplicate.empty())
    features = highest_duplicates(features, preparation.first_duplicate, to_list(moments.mean));
  if (preparation.top_variance > 0)
    keep(first_of(best_first_of(features, to_list(moments.deviation)), preparation.top_variance));
  return samples;
}

TrainingSet prepared(TrainingSet training, const Preparation& preparation) {
  training.samples = prepared(std::move(training.samples), preparation);
  training.penalty_factors = preparation.penalty_factors;
  return training;
}

}  // namespace cosift
