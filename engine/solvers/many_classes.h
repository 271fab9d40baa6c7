#pragma once

#include "engine/solvers/ridge_mode.h"

namespace cosift {

/// Collective. Seeks the minimum of a softmax problem by L-BFGS, from coefficients that sum to zero
/// over the classes. It gives up after as many passes as another solver might need.
Mode seek_class_mode(const RidgeProblem& problem, const Matrix& start, const Control& control);

}  // namespace cosift
