#pragma once

#include <functional>

#include "engine/matrix/design.h"

// A likelihood is a struct that holds the outcome and the `weights` of this rank's samples, with
// the members that Family forwards to. If its loss is a sum over samples it has `terms`, a RowRule,
// and otherwise `evaluate`. If its Hessian is not diagonal it has `hessian`.

namespace cosift {

/// What a solver needs to know of a likelihood before it starts.
struct Traits {
  Index columns = 1;  ///< Margins of each sample. If several, only their differences count.
  double typical_curvature = 1;  ///< Of a sample of weight 1, near the null model.
  bool is_diagonal = true;       ///< Whether the curvatures are the whole Hessian.
  bool has_noise_scale = false;  ///< Whether the loss takes the noise's unknown variance to be 1.
};

/// Collective. A loss's Hessian by the margins, times a change in the margins of this rank's
/// samples.
using MarginHessian = std::function<Matrix(const Matrix& change)>;

/// The weight that a null model gives a class without samples, so that its margin is finite.
constexpr double absent_class_weight = 0.01;

}  // namespace cosift
