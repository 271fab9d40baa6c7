#pragma once

#include <string>
#include <string_view>

#include "engine/base/index.h"

namespace cosift {

/// What a workbook's number format says of a cell's meaning. No format rounds a value.
struct CellFormat {
  bool is_date = false;
  int least_digits = 0;  ///< Of an ID that is shown as 007.

  static CellFormat built_in(Index id);
  /// From a code such as "d-mmm" or "0.00".
  static CellFormat of_code(std::string_view code);

  /// A date comes as 2024-09-02, so that SEPT2 does not pass for the gene 45537.
  std::string text(double value, bool counts_from_1904) const;
};

}  // namespace cosift
