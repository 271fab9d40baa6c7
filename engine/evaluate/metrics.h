#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "engine/methods/linear_model.h"

namespace cosift {

/// Figures by name. One that is undefined for the data is left out.
using Metrics = std::map<std::string, double>;

/// The chance that a member of `target` scores above a non-member; ties count a half. Undefined
/// unless there are both.
std::optional<double> area_under_roc(std::span<const double> scores, std::span<const int> labels,
                                     int target);

/// accuracy, balanced_accuracy, auc and log_loss. Means over classes take those that occur, and
/// with more than two the AUC is the mean of each class against the rest.
Metrics classification_metrics(const ClassTable& log_probabilities, std::span<const int> labels);

/// Nogueira's stability of several selections from `features` features: 1 if they are all the
/// same, about 0 if they are random. Undefined if all are empty or all are full.
std::optional<double> selection_stability(std::span<const Indices> selections, Index features);

}  // namespace cosift
