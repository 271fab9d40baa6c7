#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/evaluate/metrics.h"
#include "engine/models/covariate_effects.h"

namespace cosift {

// The outcome regressed on what a model predicted of it. None of these communicates, and all leave
// out sample weights. Survival is compared within folds and strata.

/// Each sample's risk, response, or log-odds of the positive class. Of more than two classes, the
/// log-odds of its likeliest.
std::vector<double> linear_scores(const PredictionTable& predictions, int positive);

/// calibration_slope, which is 1 if the scores are spread as widely as they should be. For classes
/// also the share that is `observed` and `expected`: of the positive class, or of right calls.
Scores calibration_scores(const PredictionTable& predictions, const Outcome& truth,
                          std::span<const int> fold_of);

/// Grambsch and Therneau's score test that the slope of the risks does not change with time, which
/// is measured by Kaplan and Meier's curve.
std::optional<double> proportional_hazards_p(const std::vector<double>& risks, double slope,
                                             const Outcome& truth, std::span<const int> fold_of);

/// The effect of a score per standard deviation, and then those of the covariates beside it.
std::vector<CovariateEffect> effects_beside(std::vector<double> scores, const Cohort& cohort,
                                            std::span<const int> fold_of);

}  // namespace cosift
