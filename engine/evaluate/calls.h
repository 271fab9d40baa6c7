#pragma once

#include <span>

#include "engine/evaluate/metrics.h"

namespace cosift {

std::vector<int> calls_of(const PredictionTable& table);

// Figures of the calls. They count only the samples that got one.

/// accuracy and balanced_accuracy; and `assigned`, the share with a call, if the table has calls of
/// its own.
void add_accuracies(Scores& scores, const PredictionTable& table, std::span<const int> labels);

/// sensitivity, specificity, ppv and npv, of one class against the rest.
void add_rates(Scores& scores, std::span<const int> calls, std::span<const int> labels, int target);

}  // namespace cosift
