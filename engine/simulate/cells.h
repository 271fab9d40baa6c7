#pragma once

#include "engine/simulate/simulation.h"

namespace cosift {

/// Negative binomial counts of cells from several donors. The types are of unequal size, and every
/// third is a close relative of the one before it.
SimulationDesign cells_design();

}  // namespace cosift
