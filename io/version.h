#pragma once

#include <string_view>

namespace cosift {

/// The release, as files record it.
std::string_view version();

}  // namespace cosift
