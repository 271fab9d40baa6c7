#pragma once

#include <optional>

#include "engine/models/parts.h"

namespace cosift {

/// Where a method that re-estimates prior variances stands after some rounds. Its problem is
/// on the features that are left.
struct RelevanceState : StartedProblem {
  Index rounds = 0;
  bool converged = true;
  double first_mean_share = 0;  ///< The features' mean e in the first round.

  /// The state that `control` saved, or else the start: all features at one variance.
  static RelevanceState begin(RidgeProblem problem, const Control& control);

  /// Begins the next round, from the posterior of the problem as it stands.
  void count_round(const Posterior& posterior);
  /// Goes on with the features at some positions alone. `at_hand` saves packing them if it has
  /// just those; it must have none but them.
  void keep(const Indices& features, std::optional<Design> at_hand = {});
  void save(const Control& control) const;
  /// Collective. The model at the present variances.
  PartFit finish(Route route, StopToken stop) const;
};

/// Such a method keeps most genes if its parameter `iterations` stops it early.
Memory relevance_memory(const Params& params, const Shape& shape);

}  // namespace cosift
