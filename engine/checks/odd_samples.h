#pragma once

#include "engine/checks/finding.h"
#include "engine/cohort/cohort.h"

namespace cosift {

struct OddSamples {
  Indices empty;  ///< Rising positions among all samples.
  Findings findings;
};

/// Collective; the root has the names and the result. Finds the samples that hold no measurement,
/// which are to be left out, and names those on another scale than the rest.
OddSamples odd_samples(const Samples& samples, const NameOf& name_of);

}  // namespace cosift
