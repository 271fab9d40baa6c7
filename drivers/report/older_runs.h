#pragma once

#include "io/output/summary.h"
#include "io/output/table.h"

namespace cosift {

/// Gives the tables that an earlier release stored today's columns, and notes what it left out.
void bring_up_to_date(Tables& tables, const Summary& summary);

}  // namespace cosift
