#pragma once

#include <string>
#include <string_view>

namespace cosift {

/// In single quotes, as a shell reads them.
std::string shell_quoted(std::string_view text);

/// The text as one word of a command, so that advice can be pasted: quoted if a shell needs that.
std::string shell_word(std::string_view text);

}  // namespace cosift
