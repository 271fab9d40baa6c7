#pragma once

#include <optional>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// Correlated features, one of which probably carries a signal of its own.
struct CredibleSet {
  Indices features;          ///< Likeliest first.
  double coverage = 0;       ///< The probability that it is among them.
  double least_correlation;  ///< In size, over their pairs.
  /// About how many samples give its first feature its variance: (Σx²)²/Σx⁴.
  double support = 0;
};

/// What `susie` learns beside its model.
struct Inclusion {
  std::vector<CredibleSet> sets = {};  ///< Strongest first.
  Indices features = {};               ///< Those of the sets, then the other likely ones.
  std::vector<double> probabilities = {};
};

/// A penalty that the inner folds tried.
struct PathPoint {
  double lambda;
  double deviance;  ///< Mean of the held-out samples.
  double std_error;
  Index genes = 0;  ///< In its model of all samples.
};

/// A weight in the model of a PathPoint.
struct PathWeight {
  Index point;
  Index feature;
  double std_weight;
};

/// What is learned about one part of a model, and is not needed to predict. All but the sets is
/// there only if the training set is_described.
struct PartDetails {
  std::optional<Inclusion> inclusion = {};
  std::vector<PathPoint> path = {};
  std::vector<PathWeight> path_weights = {};  ///< Of the first features to enter.
};

}  // namespace cosift
