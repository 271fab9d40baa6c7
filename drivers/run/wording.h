#pragma once

#include <string>
#include <string_view>

namespace cosift {

/// A message of the engine, with its settings as the command line calls them.
std::string in_command_words(std::string_view message);

}  // namespace cosift
