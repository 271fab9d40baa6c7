#pragma once

#include <optional>
#include <string>

#include "io/text/table_head.h"

namespace cosift {

/// The annotations of a CLS file, which has no IDs: its classes as the column `label`, or a column
/// for each profile of a `#numeric` one.
struct ClsFile {
  TextTable table;
  Names notes = {};
  Names warnings = {};

  /// Nothing if the file is of another format.
  static std::optional<ClsFile> read(const std::string& file);
};

}  // namespace cosift
