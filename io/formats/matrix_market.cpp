#include "io/formats/matrix_market.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string_view>

#include "io/source/sparse_rows.h"
#include "io/text/lines.h"

namespace cosift {

namespace {

bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

// Takes the next word off the line if it is such a number.
template <class T>
bool take(std::string_view& line, T& number) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  const auto [stop, status] = std::from_chars(line.data(), line.data() + line.size(), number);
  const auto length = static_cast<std::size_t>(stop - line.data());
  if (status != std::errc() || (length < line.size() && !is_blank(line[length]))) return false;
  line.remove_prefix(length);
  return true;
}

struct Entry {
  Index row = 0;
  Index column = 0;
  double value = 1;
};

class Entries {
 public:
  explicit Entries(const std::string& file) : lines_(file) {
    Names banner = split(lower_case(lines_.next().value_or("").substr(0, 200)), ' ');
    std::erase(banner, "");
    if (banner.size() != 5 || banner[0] != "%%matrixmarket" || banner[1] != "matrix")
      lines_.refuse("a Matrix Market file begins with %%MatrixMarket matrix. Copy it again.");
    has_values_ = banner[3] != "pattern";
    if (banner[2] != "coordinate" || banner[3] == "complex" || banner[4] != "general") {
      lines_.refuse(
          "only a real matrix in the form 'coordinate' and 'general' is read. Write it again as a "
          "sparse one, with no symmetry.");
    }
    std::string_view sizes = next_line().value_or("");
    if (!take(sizes, rows_) || !take(sizes, columns_) || !take(sizes, count_) ||
        !trim(sizes).empty() || std::min({rows_, columns_, count_}) < 0)
      lines_.refuse("the numbers of rows, columns and entries belong here. Copy the file again.");
    if (std::max(rows_, columns_) > std::numeric_limits<std::int32_t>::max())
      lines_.refuse("each side of a sparse matrix must be below 2^31. Split it.");
  }

  const Lines& lines() const { return lines_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index count() const { return count_; }
  Index position() const { return position_; }

  Entry next() {
    std::string_view line = next_entry_line();
    Entry entry;
    if (!take(line, entry.row) || !take(line, entry.column) ||
        (has_values_ && !take(line, entry.value)) || !std::ranges::all_of(line, is_blank))
      lines_.refuse("an entry needs a row, a column and a value. Copy or write the file again.");
    if (entry.row < 1 || entry.row > rows_ || entry.column < 1 || entry.column > columns_) {
      lines_.refuse(
          fmt::format("row {}, column {} is outside the matrix of {} by {}, which counts from 1. "
                      "Write it again.",
                      entry.row, entry.column, rows_, columns_));
    }
    return {entry.row - 1, entry.column - 1, entry.value};
  }

  void skip_to(Index position) {
    while (position_ < position) next_entry_line();
  }

  void require_end() {
    if (next_line())
      lines_.refuse(fmt::format(
          "the file has more than the {} entries that it claims. Write it again.", count_));
  }

 private:
  std::optional<std::string_view> next_line() {
    while (const auto line = lines_.next()) {
      if (!line->starts_with('%') && !std::ranges::all_of(*line, is_blank)) return line;
    }
    return std::nullopt;
  }

  std::string_view next_entry_line() {
    const auto line = next_line();
    if (!line) {
      lines_.refuse(
          fmt::format("the file ends after {} of its {} entries. It is truncated: copy it again.",
                      position_, count_));
    }
    ++position_;
    return *line;
  }

  Lines lines_;
  Index rows_ = 0;
  Index columns_ = 0;
  Index count_ = 0;
  Index position_ = 0;
  bool has_values_ = true;
};

class Reader {
 public:
  // `column_starts` is empty unless the entries come by column, as Cell Ranger writes them.
  Reader(std::string file, Entries checked, Indices column_starts)
      : file_(std::move(file)),
        cursor_(std::move(checked)),
        column_starts_(std::move(column_starts)) {}

  template <class T>
  RowMatrix read(const Indices& rows, const Indices& columns, bool transposed,
                 const Progress& progress) {
    const auto row_place = places_among(rows, cursor_.rows());
    const auto column_place = places_among(columns, cursor_.columns());
    const bool is_sorted = !column_starts_.empty();
    const Range part =
        rows.empty() || columns.empty() ? Range{}
        : is_sorted ? Range{column_starts_[columns.front()], column_starts_[columns.back() + 1]}
                    : Range{0, cursor_.count()};
    const auto for_each_entry = [&](const Progress& shown, auto visit) {
      // Blocks of columns that are read in turn cost one pass in all.
      if (part.size() > 0 && cursor_.position() > part.begin) cursor_ = Entries(file_);
      cursor_.skip_to(part.begin);
      for (Index k = 0; k < part.size(); ++k) {
        const Entry entry = cursor_.next();
        const Index i = row_place.at(entry.row);
        const Index j = column_place.at(entry.column);
        if (i >= 0 && j >= 0)
          visit(transposed ? j : i, transposed ? i : j, static_cast<T>(entry.value));
        if (k % 65'536 == 0) shown.report(k, part.size());
      }
    };
    const Index height = std::ssize(transposed ? columns : rows);
    const Index width = std::ssize(transposed ? rows : columns);
    return is_sorted && transposed
               ? sparse_from_rows<T>(height, width, part.size(), progress, for_each_entry)
               : sparse_from_entries<T>(height, width, progress, for_each_entry);
  }

 private:
  std::string file_;
  Entries cursor_;
  Indices column_starts_;
};

}  // namespace

Indices matrix_market_shape(const std::string& file) {
  const Entries entries(file);
  return {entries.rows(), entries.columns()};
}

StoredMatrix matrix_market(const std::string& file, const Progress& progress, Names& warnings) {
  Entries entries(file);
  Indices column_starts(entries.columns() + 1);
  bool is_sorted = true;
  bool wide = false;
  for (Index k = 0, last_column = 0; k < entries.count(); ++k) {
    const Entry entry = entries.next();
    ++column_starts[entry.column + 1];
    is_sorted = is_sorted && entry.column >= std::exchange(last_column, entry.column);
    wide = wide || std::abs(entry.value - static_cast<float>(entry.value)) > 0;
    if (k % 65'536 == 0) progress.report(k, entries.count());
  }
  entries.require_end();
  if (entries.lines().ended_abruptly()) {
    warnings.push_back(
        fmt::format("'{}' has no line end after its last value, which may be cut short. Check that "
                    "it is whole.",
                    file));
  }
  std::partial_sum(column_starts.begin(), column_starts.end(), column_starts.begin());
  StoredMatrix matrix{entries.rows(), entries.columns(), wide ? "sparse float64" : "sparse float32",
                      wide ? 8 : 4, entries.count()};
  matrix.read = std::bind_front(
      wide ? &Reader::read<double> : &Reader::read<float>,
      std::make_shared<Reader>(file, std::move(entries), is_sorted ? column_starts : Indices()));
  return matrix;
}

}  // namespace cosift
