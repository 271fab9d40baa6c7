#pragma once

#include <string>

#include "drivers/results/method_labels.h"
#include "engine/study/cv.h"

namespace cosift {

/// Sentences on how the best method did, whether its lead is clear, whether it beats chance, and
/// which genes it chose.
std::string verdict_on(const CvSpec& spec, const CvResult& result, const Cohort& cohort,
                       const MethodLabels& labels);

/// The best method of those with genes.
const ValidatedMethod& shown_method(const CvResult& result, const Cohort& cohort);

}  // namespace cosift
