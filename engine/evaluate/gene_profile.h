#pragma once

#include <vector>

#include "engine/evaluate/correlated_groups.h"
#include "engine/evaluate/truth.h"

namespace cosift {

/// What all samples say of some chosen genes. It is complete on the root.
struct GeneProfile {
  CorrelatedGroups groups;
  Indices shown;               ///< The best genes, with correlated ones side by side.
  Truth truth;                 ///< Of a few samples.
  std::vector<double> values;  ///< Theirs for `shown` in rising order, sample after sample.

  /// Collective. `chosen` is best first.
  static GeneProfile of(const TrainingSet& data, const Indices& chosen);

  /// For each column of the input; NaN for a gene that has no group.
  std::vector<double> group_of_each(Index columns) const;
};

}  // namespace cosift
