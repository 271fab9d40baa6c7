#pragma once

#include <string>
#include <string_view>

namespace cosift {

// Formats that cosift knows and does not read. Each refusal says how to convert the file.

/// Refuses a file whose first bytes, as Lines gives them, are of such a format or are not text.
void require_text(const std::string& file, std::string_view start);

/// Refuses a folder that is a zarr store or a Parquet data set.
void refuse_foreign_folder(const std::string& folder);

}  // namespace cosift
