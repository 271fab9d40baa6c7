#pragma once

#include <filesystem>

#include "engine/base/text.h"

namespace cosift {

/// In order, without the copies that macOS hides beside them.
Names files_in(const std::filesystem::path& folder);

/// Those in Matrix Market's format. A file that was unpacked beside its gzip counts once.
Names matrices_in(const std::filesystem::path& folder);

/// The same, if each has a list of cells to itself, as GEO's samples do. Otherwise none.
Names matrices_of_own_cells(const std::filesystem::path& folder);

}  // namespace cosift
