#pragma once

#include <span>

#include "engine/cohort/outcome.h"
#include "engine/evaluate/metrics.h"

namespace cosift {

/// Risks can be compared only within one fold and stratum. Empty if all can be.
std::vector<int> comparable_sets(const Outcome& truth, std::span<const int> fold_of);

/// The metrics of the outcome's kind. `fold_of` says which model made each prediction, if there are
/// several: their risks share no baseline.
Scores scores_of(const PredictionTable& predictions, const Outcome& truth,
                 std::span<const int> fold_of = {});

/// The names of those metrics, the main one first.
Names metrics_for(OutcomeKind outcome);

}  // namespace cosift
