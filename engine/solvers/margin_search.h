#pragma once

#include "engine/solvers/lbfgs.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

/// Gives its best_share to an objective that moves `point`, if passes are dear enough. Margins are
/// linear along a move, so that takes no pass. Where samples are nearly separable the slope is flat
/// up to a wall, which interpolation finds only after many.
Objective with_margin_search(Objective objective, const RidgePoint& point);

}  // namespace cosift
