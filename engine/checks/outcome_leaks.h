#pragma once

#include "engine/checks/finding.h"
#include "engine/cohort/cohort.h"

namespace cosift {

struct OutcomeLeaks {
  Indices set_aside;  ///< Rising columns.
  Findings findings;
};

/// Collective; the root has the outcome, the names and the result. Finds the features that
/// reproduce the outcome, in values that no transform has changed. Those named in `measured` stay.
OutcomeLeaks outcome_leaks(const Samples& samples, const Outcome& outcome, const NameOf& name_of,
                           const Names& measured);

}  // namespace cosift
