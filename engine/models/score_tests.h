#pragma once

#include <vector>

#include "engine/matrix/design.h"
#include "engine/models/class_differences.h"

namespace cosift {

/// Collective. Tests each feature of a standardised design without fixed terms against a survival
/// or continuous outcome, alone and unweighted. It leaves q to the caller.
std::vector<ClassDifference> score_tests(const Design& design, const TrainingSet& training);

}  // namespace cosift
