#pragma once

#include <string>

#include "io/output/summary.h"
#include "io/output/table.h"

namespace cosift {

/// The page for a run. It depends on nothing but these, and needs no network.
std::string report_html(const Summary& summary, const Tables& tables);

}  // namespace cosift
