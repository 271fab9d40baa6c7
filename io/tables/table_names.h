#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/source/source.h"
#include "io/text/number_table.h"

namespace cosift {

// Where a table has its names, when they are not simply in its first row and column. `rows` are its
// first rows of numbers.

/// Refuses a table whose first row holds values, and warns if it may.
void require_header(const Lines& lines, const TableLayout& layout, const std::vector<Names>& rows,
                    const ReadOptions& options, Names& warnings);

/// If the first column holds values, makes a column of text the names, or refuses for lack of one.
void find_name_column(TableLayout& layout, const std::vector<Names>& rows,
                      const ReadOptions& options, const std::string& file, Names& warnings);

/// Which of the table's columns of text names its rows best; none if they are to be numbered.
struct NameChoice {
  std::optional<Index> column = 0;
  bool first_is_annotation = false;
  std::string reason = {};  ///< Why it is not the first.
};

NameChoice choose_names(const std::vector<NumberTable::Text>& texts, const TableLayout& layout,
                        const ReadOptions& options);

}  // namespace cosift
