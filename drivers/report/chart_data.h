#pragma once

#include <string>

#include "drivers/report/reported_run.h"
#include "io/output/table.h"

namespace cosift {

/// All that the charts draw, as the JSON that columns.js calls a PackedRun. Empty if that is
/// nothing.
std::string chart_data(const ReportedRun& run);

/// The script that draws it, with the libraries that these tables need.
std::string drawing_code(const Tables& tables);

}  // namespace cosift
