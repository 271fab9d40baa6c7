#pragma once

#include <string>

#include "engine/study/cv.h"

namespace cosift {

/// Sentences on how the best method did, whether its lead is clear, whether it beats chance, and
/// which genes it chose.
std::string verdict_on(const CvSpec& spec, const CvResult& result, const Cohort& cohort);

}  // namespace cosift
