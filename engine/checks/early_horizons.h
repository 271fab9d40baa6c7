#pragma once

#include <vector>

#include "engine/checks/finding.h"

namespace cosift {

/// Names the horizons that nearly everyone outlives, as when they are in years and the times in
/// days. The times of the training events may come in any order.
Findings early_horizons(const std::vector<double>& horizons, std::vector<double> event_times);

}  // namespace cosift
