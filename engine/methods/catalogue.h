#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "engine/models/method.h"

namespace cosift {

/// What learns an outcome of any kind unless another method is named, in every front end.
constexpr std::string_view default_method = "ladder";

/// What ranks genes without labels unless another method is named.
constexpr std::string_view default_selector = "ucmaufs";
/// Refits a given panel of genes.
constexpr std::string_view panel_method = "ridge";
/// Gives random genes: what any ranking must beat.
constexpr std::string_view chance_method = "random";
/// What a ranking is shown beside.
constexpr std::array<std::string_view, 3> control_methods{"variance", "laplacian", chance_method};

const std::vector<Method>& all_methods();
/// Null for an unknown name.
const Method* find_method(std::string_view name);

/// The named method at its defaults. Refuses an unknown name.
Setting default_setting(std::string_view method = default_method);

/// The error for a parameter that none of the settings has. It names the methods that have it.
[[noreturn]] void refuse_parameter_of(std::span<const Setting> settings, const std::string& name);

/// Refuses an outcome that the method cannot take, and says which methods can.
void require_outcome(const Method& method, OutcomeKind outcome);

/// The fixed terms alone: what the genes must improve on. It is not among all_methods.
Setting covariates_alone();

}  // namespace cosift
