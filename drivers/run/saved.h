#pragma once

#include <string>

#include "engine/evaluate/cross_validation.h"

namespace cosift {

// Results as checkpoints hold them. The keys are part of the checkpoint format.

SavedState saved(const FoldOutcome& outcome);
FoldOutcome restore_fold(const SavedState& state);

/// Under names that begin with `prefix`.
SavedState saved(const Metrics& metrics, const std::string& prefix = "");
Metrics restore_metrics(const SavedState& state, const std::string& prefix = "");

/// Collective. As the root has it.
SavedState broadcast_state(const Communicator& comm, const SavedState& state);

}  // namespace cosift
