#pragma once

#include <functional>
#include <vector>

#include "engine/checks/sketches.h"

namespace cosift {

/// Sets of up to 20 samples that are far nearer to one another than to any other sample. The sets
/// may overlap. Each sample is compared with a bounded number of others. `is_of_one_outcome` says
/// whether the samples of a set share their outcome.
std::vector<Indices> near_copies(const Sketches::Points& points,
                                 const std::function<bool(const Indices&)>& is_of_one_outcome);

}  // namespace cosift
