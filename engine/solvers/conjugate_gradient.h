#pragma once

#include "engine/solvers/lanczos.h"

namespace cosift {

/// Collective. Solves AX = B by preconditioned block conjugate gradients: each column moves along
/// the directions of all, which saves about a third of the products. Starts from `x`, and says
/// whether every residual fell to `tolerance` times its column of B.
bool conjugate_gradient(const Communicator& comm, const Operator& times, const Vector& diagonal,
                        const Matrix& b, Matrix& x, double tolerance, StopToken stop = {});

}  // namespace cosift
