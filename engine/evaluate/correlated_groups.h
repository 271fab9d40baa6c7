#pragma once

#include <optional>
#include <vector>

#include "engine/matrix/samples.h"

namespace cosift {

/// Chosen features, clustered by average linkage on the size of their correlation.
struct CorrelatedGroups {
  Indices features;  ///< Those of the first 1,024 that vary, in the order given.
  std::vector<std::vector<double>> correlations;
  Indices group_of;  ///< From 1, in order of appearance. A group's mean |r| is at least 0.7.
  Indices leaves;    ///< Positions in `features`, in an order that keeps clusters together.

  /// Over all pairs; undefined for fewer than two features.
  std::optional<double> mean_size() const;
};

/// Collective.
CorrelatedGroups correlated_groups(const Samples& samples, const Indices& chosen);

/// Collective. The sets of features that are equal in every sample.
std::vector<Indices> exact_copies(const Samples& samples, const Indices& chosen);

}  // namespace cosift
