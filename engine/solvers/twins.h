#pragma once

#include "engine/solvers/whitening.h"

namespace cosift {

/// Collective. Improves a whitening by the common factors, for a family of one column. Along the
/// difference of two features that are nearly copies the loss is almost flat, which no factor
/// shows, and a close solve by L-BFGS would spend a third of its passes there.
Whitening with_twins_evened(const RidgePoint& point, const Whitening& by_factors);

}  // namespace cosift
