#pragma once

#include "engine/matrix/design.h"

// A likelihood is a struct that holds the outcome and the `weights` of this rank's samples, with
// the members that Family forwards to. If its loss is a sum over samples it has `terms`, a RowRule.

namespace cosift {

/// What a solver needs to know of a likelihood before it starts.
struct Traits {
  Index columns = 1;             ///< Margins of each sample.
  double typical_curvature = 1;  ///< Of a sample of weight 1, near the null model.
};

/// The weight that a null model gives a class without samples, so that its margin is finite.
constexpr double absent_class_weight = 0.01;

}  // namespace cosift
