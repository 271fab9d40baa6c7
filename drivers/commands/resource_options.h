#pragma once

#include <string>

#include "drivers/commands/command.h"
#include "drivers/commands/options.h"
#include "drivers/run/layout.h"

namespace cosift {

namespace options {
/// --memory, --scratch, --dry-run and --ranks.
List resources();
}  // namespace options

Resources resources_of(const Arguments& arguments);

/// Where a text table of DATA keeps its numbers: the scratch folder if they may not fit in
/// memory, and else none.
std::string spool_folder_of(const Arguments& arguments);

/// What a dry run prints.
void answer_dry_run(const Context& context, const std::string& path, const Footprint& footprint,
                    const RunLayout& layout);

}  // namespace cosift
