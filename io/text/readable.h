#pragma once

#include <filesystem>
#include <string>

namespace cosift {

/// Refuses a path that is not a file that can be read, or an empty file.
void require_readable(const std::filesystem::path& file);

/// So many bytes from the start of a file, or all that it has.
std::string first_bytes(const std::filesystem::path& file, std::size_t count);

}  // namespace cosift
