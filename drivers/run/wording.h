#pragma once

#include <string>
#include <string_view>

namespace cosift {

/// A message with the command line's words in place of its markers.
std::string in_command_words(std::string_view message);

}  // namespace cosift
