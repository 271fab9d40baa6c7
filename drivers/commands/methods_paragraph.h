#pragma once

#include "drivers/cli/arguments.h"
#include "drivers/results/record.h"

namespace cosift {

/// Writes methods.txt, a paragraph for a paper and its references, and puts it in the summary and
/// the report. The record must hold the run's results. A run without a cohort gets none.
void write_methods(Record& record, const Arguments& arguments);

}  // namespace cosift
