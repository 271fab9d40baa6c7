#pragma once

#include <string>
#include <vector>

#include "io/text/records.h"

namespace cosift {

/// How a delimited table begins.
struct TableHead {
  char delimiter = '\t';
  Names header;  ///< A name for each field of a row. One that R leaves out is empty.

  /// Finds the delimiter, passes over comments and titles, and reads the header.
  static TableHead read(Lines& lines);

  /// Refuses a row with more values than the header has names, or, unless `may_be_short`, with
  /// fewer. Says whether it is a row at all, and not a comment.
  bool check_row(const Lines& lines, Fields& fields, bool may_be_short) const;
};

/// A small table of text, such as a sample sheet. Missing values are empty.
struct TextTable {
  Names header;
  std::vector<Names> columns;
  bool has_decimal_commas = false;  ///< As is usual with semicolons between the fields.
  Names categorical = {};           ///< The columns that QIIME's line of types declares so.

  /// With `keeps_marks`, NA and its like stay as they are.
  static TextTable read(const std::string& file, bool keeps_marks = false);
};

}  // namespace cosift
