#pragma once

#include "engine/models/parts.h"

namespace cosift {

/// Collective. A linear model of all features, whose weights have one prior variance.
Fit fit_ridge(const TrainingSet& training, double variance, const Control& control = {});

/// Collective. One part of such a model.
PartFit ridge_part(const Design& design, const Family& family, double variance,
                   const Control& control);

}  // namespace cosift
