#pragma once

#include <functional>

#include "engine/parallel/stop_token.h"
#include "engine/solvers/decompositions.h"

namespace cosift {

/// Collective. A symmetric matrix times some columns; both are the same on all ranks.
using Operator = std::function<Matrix(const Matrix&)>;

/// Collective. The `count` largest eigenpairs of a positive definite operator, largest first,
/// converged to 1e-12. Each vector's largest entry is positive.
EigenPairs largest_eigenpairs(const Communicator& comm, const Operator& times, Index dimension,
                              Index count, StopToken stop = {});

}  // namespace cosift
