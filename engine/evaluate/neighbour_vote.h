#pragma once

#include "engine/cohort/training_set.h"

namespace cosift {

/// Collective. ClusterScore::by_neighbours of some features; NaN for fewer than two samples.
double score_by_neighbours(const TrainingSet& labelled, const Indices& features);

}  // namespace cosift
