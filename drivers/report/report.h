#pragma once

#include <string>

#include "drivers/run/json.h"
#include "io/output/table.h"

namespace cosift {

/// The page for a run. It depends on nothing but these, and needs no network.
std::string report_html(const Json& summary, const Tables& tables);

}  // namespace cosift
