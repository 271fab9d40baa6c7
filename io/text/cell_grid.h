#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

// The filled cells of a worksheet, added in reading order.
class CellGrid {
 public:
  // Excel's own limits.
  static constexpr Index most_rows = 1'048'576;
  static constexpr Index most_columns = 16'384;

  // Merged cells, whose value is stored in the first alone.
  struct Merge {
    Index row;
    Index column;
    Index last_row;
    Index last_column;

    std::pair<Index, Index> start() const { return {row, column}; }
  };

  // Says no if the cell is out of order, or beyond Excel's limits.
  bool add(Index row, Index column, std::string_view field);

  // 2 for a table, 1 for a list and 0 for nothing.
  int dimensions() const { return rows_.size() > 1 && columns_.size() > 1 ? 2 : !rows_.empty(); }
  Index most_text_bytes() const { return std::ssize(text_) + std::ssize(rows_) * columns_.size(); }

  // With each merged value in all its cells. Titles, footnotes and what is above the header are not
  // spread across, and empty rows stay empty. It stops once it is past `most_bytes`.
  CellGrid unmerged(std::vector<Merge> merges, Index most_bytes) const;

  // Empty columns on the left are no part of the table.
  std::string text() const;

 private:
  struct Row {
    Index number;
    Index first;
    Index last;
    std::size_t start;
  };

  std::string_view text_of(std::size_t k) const;

  // One for each of the grid's columns.
  std::vector<std::string_view> fields_of(std::size_t k) const;

  std::vector<Row> rows_;
  std::string text_;
  Range columns_{most_columns, 0};
};

}  // namespace cosift
