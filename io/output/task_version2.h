#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/models/fit.h"

namespace cosift {

/// Checkpoints of version 2 hold each part's credible sets or penalty path, in place of tables.
void add_details_of_version2(const nlohmann::json& details, Fit& fit);

}  // namespace cosift
