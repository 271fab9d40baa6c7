#pragma once

#include "engine/models/method.h"

namespace cosift {

/// Collective. A linear model of all features, whose weights have one prior variance.
Fit fit_ridge(const TrainingSet& training, double variance, const Control& control = {});

}  // namespace cosift
