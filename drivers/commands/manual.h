#pragma once

#include <string>
#include <vector>

#include "drivers/commands/command.h"

namespace cosift {

/// cosift(1), as roff.
std::string manual_page(const std::vector<Command>& commands);

/// A script that completes commands, options and methods in bash.
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace cosift
