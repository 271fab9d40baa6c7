#pragma once

#include <utility>
#include <vector>

#include "engine/models/linear_model.h"

namespace cosift {

/// Collective. Platt's method on this rank's out-of-fold margins for class `target`, with smoothed
/// targets and a slope of at least zero.
Calibration platt_calibration(const TrainingSet& training, const std::vector<double>& margins,
                              int target);

/// Collective. The like for a softmax model, from the margins of each class: one slope for all, of
/// at least zero, and an offset each.
std::vector<Calibration> softmax_calibration(const TrainingSet& training,
                                             const std::vector<std::vector<double>>& margins);

/// Collective. The summed weight of the samples in class `target` and of the others, at mean 1.
std::pair<double, double> class_and_rest(const TrainingSet& training, int target);

}  // namespace cosift
