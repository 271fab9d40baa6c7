#include "io/text/number_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "engine/base/error.h"
#include "io/text/digit_groups.h"

namespace cosift {

namespace {

constexpr Index rows_examined = 200;

// 1,234 may be a thousand and more.
bool may_have_thousands(std::string_view field) {
  const auto comma = field.find(',');
  return comma + 4 == field.size() && comma > 0 && comma <= 3 + (field[0] == '-' ? 1U : 0U) &&
         !field.starts_with("0") && !field.starts_with("-0");
}

std::optional<double> parse_cell(std::string_view field, const TableLayout& layout) {
  double value = 0;
  if (!layout.decimal_comma) {
    const auto [stop, status] = std::from_chars(field.data(), field.data() + field.size(), value);
    if (status == std::errc() && stop == field.data() + field.size()) return value;
  }
  field = trim(field);
  if (is_missing(field)) return NAN;
  if (const std::string lower = lower_case(field); lower == "inf" || lower == "-inf")
    return lower == "inf" ? INFINITY : -INFINITY;
  if (layout.group_mark) return parse_grouped(field, *layout.group_mark);
  return layout.decimal_comma ? parse_decimal_comma(field) : parse_number(field);
}

// 1 234 567, with any of the spaces or apostrophes that spreadsheets put there.
bool has_spaced_thousands(std::string_view field) {
  constexpr std::string_view digits = "0123456789";
  const auto end = field.find_first_not_of(digits);
  if (end == 0 || end > 3) return false;
  field.remove_prefix(end);
  for (const std::string_view mark : {" ", "'", "\u00A0", "\u2009", "\u2019", "\u202F"}) {
    if (!field.starts_with(mark)) continue;
    field.remove_prefix(mark.size());
    return std::min(field.find_first_not_of(digits), field.size()) == 3;
  }
  return false;
}

bool is_number_in_any_style(const std::string& field) {
  return is_number(field) || has_spaced_thousands(field) || proven_group_mark(field);
}

std::optional<char> group_mark_in(const std::vector<Names>& rows,
                                  const std::vector<bool>& is_text) {
  Names marked;
  for (const Names& row : rows) {
    for (std::size_t c = 1; c < is_text.size(); ++c) {
      if (!is_text[c] && row[c].find_first_not_of("0123456789") != std::string::npos)
        marked.push_back(row[c]);
    }
  }
  return common_group_mark(marked);
}

// Whether cells such as 1.846 stand among many such as 350, and among none such as 1846 or 1.85.
bool may_be_counts_with_points(const std::vector<Names>& rows, const std::vector<bool>& is_text) {
  Index hundreds = 0;
  Index pointed = 0;
  for (const Names& row : rows) {
    for (std::size_t c = 1; c < is_text.size(); ++c) {
      std::string cell = row[c];
      if (is_text[c] || is_missing(cell)) continue;
      std::ranges::replace(cell, '.', ',');
      const bool has_point = cell.size() > 3;
      if (has_point ? !may_have_thousands(cell) : cell.find(',') != std::string::npos) return false;
      pointed += has_point ? 1 : 0;
      hundreds += cell.size() == 3 ? 1 : 0;
    }
  }
  return pointed > 0 && 10 * hundreds > pointed;
}

bool is_small_whole(double value) {
  return value >= 0 && value <= 120 && value == std::floor(value);
}

}  // namespace

std::vector<Names> TableLayout::peek_rows(Lines& lines) const {
  std::vector<Names> rows;
  for (const std::string& line : lines.peek(text_rows + rows_examined))
    rows.push_back(split_fields(line, head.delimiter));
  rows.erase(rows.begin(), rows.begin() + std::min(text_rows, std::ssize(rows)));
  std::erase_if(rows, [&](const Names& row) {
    return row.size() < is_text.size() ||
           std::none_of(row.begin() + 1, row.end(), is_number_in_any_style);
  });
  return rows;
}

void TableLayout::examine(const std::vector<Names>& rows) {
  Indices text_lead(is_text.size());
  for (const Names& row : rows) {
    for (std::size_t c = 1; c < is_text.size(); ++c) {
      if (!is_missing(row[c]))
        text_lead[c] += parse_cell(row[c], *this) || is_number_in_any_style(row[c]) ? -1 : 1;
    }
  }
  bool has_point = false;
  for (std::size_t c = 1; c < is_text.size(); ++c) {
    is_text[c] = is_text[c] || text_lead[c] > 0;
    for (std::size_t r = 0; r < rows.size() && !is_text[c]; ++r) {
      const std::string& field = rows[r][c];
      if (field.find('.') != std::string::npos) has_point = has_point || parse_number(field);
      if (field.find(',') != std::string::npos && is_number(field) && !may_have_thousands(field))
        decimal_comma = true;
    }
  }
  if (head.delimiter == ';' && !has_point) decimal_comma = true;
  group_mark = group_mark_in(rows, is_text);
  if (group_mark && group_mark != ' ') decimal_comma = group_mark == '.';
  points_may_group = !group_mark && has_point && may_be_counts_with_points(rows, is_text);
}

template <class Visit>
void NumberTable::for_each_row(Lines& lines, Visit visit) const {
  Records records(lines, layout_.head.delimiter);
  for (Fields fields; records.next(fields);) {
    if (!layout_.end_marker.empty() && lower_case(trim(fields[0])) == layout_.end_marker) return;
    if (layout_.head.check_row(lines, fields, /*may_be_short=*/false) && !visit(fields)) return;
  }
  if (!layout_.end_marker.empty())
    lines.refuse(fmt::format("the file ends without {}. It is truncated: download it again.",
                             layout_.end_marker));
}

// Says whether the row holds numbers. One that is mostly text is an annotation.
bool NumberTable::parse(const Lines& lines, const Fields& fields,
                        std::vector<double>& numbers) const {
  Indices texts;
  for (Index j = 0; j < std::ssize(numbers); ++j) {
    const std::optional<double> value = parse_cell(fields[number_fields_[j]], layout_);
    numbers[j] = value.value_or(NAN);
    if (!value) texts.push_back(j);
  }
  if (texts.empty()) return true;
  const std::string field = lines.text(fields[number_fields_[texts[0]]]);
  const bool is_misspelt = has_spaced_thousands(field) ||
                           (field.find_first_not_of("0123456789.,+- '") == std::string::npos &&
                            field.find_first_of("0123456789") != std::string::npos);
  if (!is_misspelt && !field.starts_with('#') &&
      std::ssize(texts) >
          std::ranges::count_if(numbers, [](double value) { return !std::isnan(value); }))
    return false;
  lines.refuse(fmt::format("'{:.40}' in column '{}' of row '{:.40}' is not a number. {}", field,
                           column_names_[texts[0]], lines.text(fields[layout_.name_column]),
                           is_misspelt
                               ? "Save numbers with decimal points and no thousands separators."
                               : "Correct it or write NA; if the column or row holds no expression "
                                 "values, name it with ⟦annotation⟧."));
}

NumberTable::NumberTable(Lines& lines, TableLayout layout, const std::string& spool_folder,
                         const Progress& progress)
    : origin_(lines.origin()), header_line_(lines.number()), layout_(std::move(layout)) {
  constexpr Index most_text_rows = 1000;
  const Names& header = layout_.head.header;
  const Indices text_fields =
      concatenated({layout_.name_column}, where(std::ssize(header), [&](Index c) {
                     return layout_.is_text[c] && c != layout_.name_column &&
                            !std::ranges::binary_search(layout_.skipped, c);
                   }));
  number_fields_ = where(std::ssize(header), [&](Index c) { return !layout_.is_text[c]; });
  column_names_ = pick(header, number_fields_);
  for (const Index c : text_fields) text_columns_.push_back({header[c], {}});
  if (!spool_folder.empty()) spool_ = std::make_shared<Spool>(spool_folder);

  std::vector<double> numbers(number_fields_.size());
  last_row_ = column_sums_ = first_of(numbers, 4);
  for_each_row(lines, [&](const Fields& fields) {
    const std::string_view name = trim(fields[layout_.name_column]);
    const bool is_declared =
        std::ssize(text_rows_) < layout_.text_rows || layout_.is_text_row(name);
    if (is_declared || !parse(lines, fields, numbers)) {
      if (std::ssize(text_rows_) >= most_text_rows)
        lines.refuse("over 1,000 rows hold text. Check that this is the expression table.");
      Text& row = text_rows_.emplace_back(Text{lines.text(name), {}});
      for (const Index c : number_fields_) row.values.push_back(lines.text(fields[c]));
      return true;
    }
    for (std::size_t k = 0; k < text_fields.size(); ++k)
      text_columns_[k].values.push_back(lines.text(fields[text_fields[k]]));
    exact_in_float_ = exact_in_float_ && std::ranges::all_of(numbers, [](double value) {
                        return !(std::abs(value - static_cast<float>(value)) > 0);
                      });
    row_lines_.push_back(lines.number());
    for (std::size_t j = 0; j < last_row_.size(); ++j) column_sums_[j] += last_row_[j] = numbers[j];
    if (std::ssize(first_rows_) < rows_examined) first_rows_.push_back(first_of(numbers, 50'000));
    if (spool_) spool_->append(std::as_bytes(std::span(numbers)));
    if (row_lines_.size() % 256 == 0) progress.report(lines.share_read());
    return true;
  });
}

Names NumberTable::odd_ones(bool columns) const {
  constexpr Index least_evidence = 8;
  const Index height = std::ssize(first_rows_);
  const Index width = height > 0 ? std::ssize(first_rows_[0]) : 0;
  const Index count = columns ? width : height;
  const Index length = columns ? height : width;
  const Indices odd = where(count, [&](Index k) {
    std::set<double> values;
    for (Index i = 0; i < length; ++i) {
      const double value = columns ? first_rows_[i][k] : first_rows_[k][i];
      if (!is_small_whole(value)) return false;
      values.insert(value);
    }
    return values.size() > 1;
  });
  const bool rest_is_real =
      height > 0 && 2 * std::ranges::count_if(first_rows_.back(), [](double value) {
                      return value != std::floor(value);
                    }) > width;
  if (length < least_evidence || !rest_is_real || odd.size() > 5) return {};
  return pick(columns ? column_names_ : row_names(), odd);
}

std::optional<Index> NumberTable::total(bool among_columns) const {
  constexpr Index least_side = 4;
  const Index height = std::ssize(row_lines_);
  const Index width = std::ssize(number_fields_);
  if (std::min(height, width) < least_side) return std::nullopt;
  if (among_columns && std::ssize(first_rows_[0]) < width) return std::nullopt;
  for (const Index k : {(among_columns ? width : height) - 1, Index{0}}) {
    Index agreeing = 0;
    bool differs = false;
    for (std::size_t i = 0; i < (among_columns ? first_rows_.size() : last_row_.size()); ++i) {
      const std::vector<double>& row = first_rows_[among_columns ? i : 0];
      const double value = among_columns ? row[k] : k == 0 ? row[i] : last_row_[i];
      const double sum = among_columns ? std::reduce(row.begin(), row.end()) : column_sums_[i];
      // A spreadsheet may have rounded the terms and their sum apart.
      differs = differs || !(std::abs(sum - 2 * value) <= 1e-4 * std::abs(value));
      if (value != 0) ++agreeing;
    }
    if (!differs && agreeing >= least_side) return k;
  }
  return std::nullopt;
}

template <class T>
RowMatrix NumberTable::read_as(const Indices& rows, const Indices& columns, bool transposed,
                               const Progress& progress) const {
  const Index height = std::ssize(rows);
  const Index width = std::ssize(columns);
  RowMatrix matrix =
      transposed ? RowMatrix::allocate<T>(width, height) : RowMatrix::allocate<T>(height, width);
  if (height == 0 || width == 0) return matrix;
  T* const out = matrix.values<T>().data();
  Index done = 0;
  const auto store = [&](auto value_at) {
    for (Index j = 0; j < width; ++j)
      out[transposed ? j * height + done : done * width + j] = static_cast<T>(value_at(columns[j]));
    progress.report(++done, height);
  };
  if (spool_) {
    std::vector<double> stretch(columns.back() - columns.front() + 1);
    for (const Index row : rows) {
      spool_->read(row * std::ssize(number_fields_) + columns.front(), stretch);
      store([&](Index j) { return stretch[j - columns.front()]; });
    }
    return matrix;
  }
  Lines lines(origin_);
  for (Index line = 0; line < header_line_; ++line) lines.next();
  for_each_row(lines, [&](const Fields& fields) {
    if (lines.number() == row_lines_[rows[done]]) {
      store([&](Index j) { return parse_cell(fields[number_fields_[j]], layout_).value_or(NAN); });
    }
    return done < height;
  });
  if (done < height)
    throw input_error("'{}' changed while it was being read. Run again.", origin_.file);
  return matrix;
}

RowMatrix NumberTable::read(const Indices& rows, const Indices& columns, bool transposed,
                            const Progress& progress) const {
  return exact_in_float_ ? read_as<float>(rows, columns, transposed, progress)
                         : read_as<double>(rows, columns, transposed, progress);
}

}  // namespace cosift
