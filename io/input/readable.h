#pragma once

#include <filesystem>

namespace cosift {

/// Refuses a path that is not a file that can be read, or an empty file.
void require_readable(const std::filesystem::path& file);

}  // namespace cosift
