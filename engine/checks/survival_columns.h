#pragma once

#include <string_view>

#include "engine/cohort/outcome.h"

namespace cosift {

/// Refuses times that are no lengths of follow-up: dates written as numbers, and zeros that stand
/// for the times of all censored samples, or of all events. `outcome` has all the samples, and may
/// be of any kind. Messages call the times `name`, as in "column 'days'".
void require_follow_up_times(const Outcome& outcome, std::string_view name);

}  // namespace cosift
