#pragma once

#include <vector>

#include "engine/checks/sketches.h"

namespace cosift {

/// Sets of up to 20 samples that are far nearer to one another than to any other sample. The sets
/// may overlap. Each sample is compared with a bounded number of others.
std::vector<Indices> near_copies(const Sketches::Points& points);

}  // namespace cosift
