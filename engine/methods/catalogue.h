#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/models/method.h"

namespace cosift {

/// What learns an outcome of any kind unless another method is named, in every front end.
constexpr std::string_view default_method = "ladder";

const std::vector<Method>& all_methods();

/// The named method at its defaults. Refuses an unknown name.
Setting default_setting(std::string_view method = default_method);

/// The error for a parameter that none of the settings has. It names the methods that have it.
[[noreturn]] void refuse_parameter_of(std::span<const Setting> settings, const std::string& name);

/// Refuses an outcome that the method cannot take, and says which methods can.
void require_outcome(const Method& method, Outcome outcome);

/// The fixed terms alone: what the genes must improve on. It is not among all_methods.
Setting covariates_alone();

}  // namespace cosift
