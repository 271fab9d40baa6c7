#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/cohort/outcome.h"
#include "engine/evaluate/metrics.h"

namespace cosift {

/// What ends the name of a metric at a horizon: "_5".
std::string horizon_suffix(double horizon);

/// The horizons that were asked for; or else, for survival, a round time up to the median
/// follow-up.
std::vector<double> scored_horizons(const std::vector<double>& asked, const Outcome& outcome);

/// observed, expected, brier and auc of the probabilities of outliving a horizon, each with its
/// suffix. A sample whose state at the horizon is known stands for those that were censored before,
/// by Kaplan and Meier's estimate of the censoring. There are none unless someone is followed past
/// it.
Scores horizon_scores(std::span<const double> survival, const Outcome& truth, double horizon);

/// Kaplan and Meier's estimate of the share that outlive a horizon.
double observed_survival(const Outcome& truth, double horizon);

}  // namespace cosift
