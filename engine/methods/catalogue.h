#pragma once

#include <string_view>
#include <vector>

#include "engine/models/method.h"

namespace cosift {

const std::vector<Method>& all_methods();

/// The named method at its defaults. Refuses an unknown name.
Setting default_setting(std::string_view method);

/// Refuses an outcome that the method cannot take, and says which methods can.
void require_outcome(const Method& method, Outcome outcome);

/// The fixed terms alone: what the genes must improve on. It is not among all_methods.
Setting covariates_alone();

}  // namespace cosift
