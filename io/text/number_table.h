#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/matrix/row_matrix.h"
#include "io/text/lines.h"
#include "io/text/records.h"
#include "io/text/spool.h"
#include "io/text/table_head.h"

namespace cosift {

/// What is known of a table before its rows are read.
struct TableLayout {
  TableHead head;
  std::vector<bool> is_text;  ///< For each column.
  Index name_column = 0;      ///< The one of those that holds the rows' names.
  Indices skipped = {};       ///< Those of them that are not kept, in order.
  Index text_rows = 0;        ///< So many rows at the top hold text, whatever they look like.
  std::function<bool(std::string_view name)> is_text_row = {};  ///< And so do these.
  std::string end_marker = {};  ///< If not empty, the line that must end the table, in lower case.
  bool decimal_comma = false;
  std::optional<char> group_mark = {};  ///< What separates thousands, if some number proves it.
  bool points_may_group = false;        ///< Whether 1.846 seems to be a thousand and more.

  /// The first whole rows with numbers among the coming lines.
  std::vector<Names> peek_rows(Lines& lines) const;
  /// From those, marks the columns that are mostly text and finds how numbers are written.
  void examine(const std::vector<Names>& rows);
};

/// A table of numbers with some rows and columns of text. One pass checks it and finds the names.
class NumberTable {
 public:
  struct Text {
    std::string name;
    Names values;
  };

  /// `lines` stands after the header. With a `spool_folder` the numbers are kept in a scratch file
  /// there; otherwise each read parses them again.
  NumberTable(Lines& lines, TableLayout layout, const std::string& spool_folder,
              const Progress& progress);

  const Names& row_names() const { return text_columns_[0].values; }
  const Names& column_names() const { return column_names_; }
  /// The names come first.
  const std::vector<Text>& text_columns() const { return text_columns_; }
  const std::vector<Text>& text_rows() const { return text_rows_; }
  /// The numbers near the top left.
  const std::vector<std::vector<double>>& first_rows() const { return first_rows_; }
  bool is_exact_in_float() const { return exact_in_float_; }
  /// The few rows or columns near the top left that hold small whole numbers while the rest do not.
  Names odd_ones(bool columns) const;
  /// The first or last row or column, if it is the sum of the others as far as was looked.
  std::optional<Index> total(bool among_columns) const;

  /// The values at some rising rows and columns; `transposed` makes the columns the result's rows.
  RowMatrix read(const Indices& rows, const Indices& columns, bool transposed,
                 const Progress& progress) const;

 private:
  template <class Visit>
  void for_each_row(Lines& lines, Visit visit) const;
  bool parse(const Lines& lines, const Fields& fields, std::vector<double>& numbers) const;
  template <class T>
  RowMatrix read_as(const Indices& rows, const Indices& columns, bool transposed,
                    const Progress& progress) const;

  TextOrigin origin_;
  Index header_line_;
  TableLayout layout_;
  Indices number_fields_;
  Names column_names_;
  std::vector<Text> text_columns_;
  std::vector<Text> text_rows_;
  Indices row_lines_;  // The line on which each row of numbers ends.
  std::vector<std::vector<double>> first_rows_;
  std::vector<double> last_row_;     // Of the first few columns,
  std::vector<double> column_sums_;  // as these are.
  bool exact_in_float_ = true;
  std::shared_ptr<Spool> spool_;
};

}  // namespace cosift
