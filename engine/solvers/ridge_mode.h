#pragma once

#include "engine/parallel/control.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

struct Mode {
  Matrix coefficients;  ///< A column for each of the family's.
  bool converged = true;
};

/// Collective. The minimum of a ridge problem. The search begins at some coefficients; or, if it
/// runs in the space of the samples, at some values of X·B for this rank's samples.
Mode find_mode(const RidgeProblem& problem, const Matrix& coefficients, const Matrix& products,
               const Control& control = {});

}  // namespace cosift
