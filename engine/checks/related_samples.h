#pragma once

#include <vector>

#include "engine/checks/groupings.h"
#include "engine/checks/sketches.h"
#include "engine/cohort/cohort.h"

namespace cosift {

/// Joins the samples of one individual, and copies of one sample, in the cohort's groups. The
/// `groupings` come in the order of their roles. Refuses
/// a cohort whose own folds part them, or in which a class is left with one individual.
Findings group_related_samples(Cohort& cohort, const std::vector<Grouping>& groupings,
                               const Sketches& sketches);

}  // namespace cosift
