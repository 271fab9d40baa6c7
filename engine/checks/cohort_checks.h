#pragma once

#include <cstdint>
#include <vector>

#include "engine/checks/groupings.h"
#include "engine/cohort/cohort.h"

namespace cosift {

struct CheckSpec {
  bool learns = true;  ///< Whether a model will learn the outcome, which every sample then has.
  bool independent = false;  ///< Whether to take all samples as unrelated.
};

struct CheckedCohort {
  Indices left_out;  ///< Rising positions among all samples.
  Findings findings;
};

/// Collective; the root has the cohort, the groupings and the result. Checks the samples that a
/// study is about to run on. The cohort loses its empty samples, and gains groups of related ones.
CheckedCohort check_cohort(Cohort& cohort, const Samples& samples, const CheckSpec& spec,
                           std::vector<Grouping> groupings = {});

/// Collective. All ranks give the same positions.
Samples without_samples(const Samples& samples, const Indices& left_out);

}  // namespace cosift
