#pragma once

#include "engine/parallel/stop_token.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

/// Collective. e_j = 1 − (H⁻¹)_jj/γ_j for a family of one column whose Hessian Z is not diagonal.
Vector coupled_shares(const RidgePoint& point, HessianForm form, StopToken stop = {});

}  // namespace cosift
