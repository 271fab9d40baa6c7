#pragma once

#include <span>

#include "drivers/cli/arguments.h"

namespace cosift {

/// Reads the words after the command's name.
OptionValues parse_command_line(const Syntax& syntax, const Names& words);

/// Reads the text of an INI file, which errors call `file`. Keys are long option names, and the
/// keys of a [param] section are parameters.
OptionValues parse_config(const Syntax& syntax, std::string_view text, const std::string& file);

/// The table of options for --help.
std::string describe_options(const Syntax& syntax);

}  // namespace cosift
