#pragma once

#include <span>

#include "engine/evaluate/metrics.h"

namespace cosift {

/// rmse; r2, about the mean of these responses, unless they are constant; and Pearson's
/// correlation, unless either side is.
Scores regression_scores(std::span<const double> predicted, std::span<const double> responses);

}  // namespace cosift
