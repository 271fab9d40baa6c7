#pragma once

#include "engine/methods/method.h"

namespace cosift {

/// Collective. A logistic model of all features, whose weights have one prior variance.
Fit fit_ridge(const TrainingSet& training, double variance, const Progress& progress = {});

}  // namespace cosift
