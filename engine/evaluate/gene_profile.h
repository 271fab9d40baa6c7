#pragma once

#include <vector>

#include "engine/evaluate/correlated_groups.h"
#include "engine/evaluate/outcome_scores.h"

namespace cosift {

/// What all samples say of some chosen genes. It is complete on the root.
struct GeneProfile {
  CorrelatedGroups groups;
  Indices best = {};                ///< A few genes, best first.
  Indices shown = {};               ///< The same, with correlated ones side by side.
  Indices samples = {};             ///< A few of each class, as positions among all.
  Outcome truth = {};               ///< Theirs.
  std::vector<double> values = {};  ///< Theirs for `shown` in rising order, sample after sample.

  /// Collective. `chosen` is best first. If the root gives each class's best genes, those take
  /// turns in `best`.
  static GeneProfile of(const TrainingSet& data, const Indices& chosen,
                        const std::vector<Indices>& by_class = {});

  /// For each column of the input; NaN for a gene that has no group.
  std::vector<double> group_of_each(Index columns) const;
};

}  // namespace cosift
