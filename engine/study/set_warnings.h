#pragma once

#include "engine/models/method.h"
#include "engine/study/cohort.h"

namespace cosift {

// For a method that gives credible sets.

/// Of the assumptions that a cohort breaks.
Names cautions_for_sets(const Cohort& cohort);

/// Of sets that a fit lacks, may lack, or has by chance.
Names warnings_about_sets(const Fit& fit, const Setting& setting, const Cohort& cohort);

}  // namespace cosift
