#pragma once

#include "engine/parallel/stop_token.h"
#include "engine/solvers/hessian.h"

namespace cosift {

/// Collective. Moves `point` until its scaled gradient is below `tolerance`, and says whether it
/// got there. A factorisation, also one that `hessian` comes with, is kept while it works well.
bool minimise_newton(RidgePoint& point, Hessian& hessian, double tolerance, StopToken stop = {});

}  // namespace cosift
