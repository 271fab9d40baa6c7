#include "io/text/records.h"

#include <csv.h>

#include <algorithm>
#include <string>
#include <utility>

#include "engine/base/error.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// libcsv, for the lines that need it.
class QuotedRow {
 public:
  explicit QuotedRow(char delimiter) : delimiter_(delimiter) {
    csv_init(&parser_, CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser_, delimiter);
  }
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;
  ~QuotedRow() { csv_free(&parser_); }

  // Says whether the row ended with this line, and not within quotes.
  bool add_line(std::string_view line) {
    for (const std::string_view part : {line, std::string_view("\n")})
      csv_parse(&parser_, part.data(), part.size(), end_field, end_row, this);
    return ended_;
  }

  Index size() const { return std::ssize(fields_); }

  Names finish() {
    csv_fini(&parser_, end_field, end_row, this);
    return std::move(fields_);
  }

 private:
  static void end_field(void* text, std::size_t size, void* self) {
    auto& row = *static_cast<QuotedRow*>(self);
    if (text != nullptr) {
      row.fields_.emplace_back(trim({static_cast<const char*>(text), size}));
    } else if (row.delimiter_ != ' ') {
      row.fields_.emplace_back();
    }
  }
  static void end_row(int /*terminator*/, void* self) {
    static_cast<QuotedRow*>(self)->ended_ = true;
  }

  csv_parser parser_{};
  char delimiter_;
  Names fields_;
  bool ended_ = false;
};

}  // namespace

Names split_fields(std::string_view line, char delimiter) {
  QuotedRow row(delimiter);
  row.add_line(line);
  return row.finish();
}

bool Records::next(Fields& fields) {
  constexpr Index most_lines_a_row = 200;
  while (auto line = lines_.next()) {
    fields.clear();
    if (delimiter_ != ' ' && line->find('"') == std::string_view::npos) {
      // Several times faster than libcsv, which matters for a matrix.
      for (std::size_t first = 0; first <= line->size(); first += fields.back().size() + 1) {
        fields.push_back(line->substr(first, line->find(delimiter_, first) - first));
      }
    } else if (!trim(*line).empty()) {
      QuotedRow row(delimiter_);
      for (const Index first = lines_.number(); !row.add_line(*line);) {
        if (row.size() > most_table_columns) lines_.refuse_as_too_wide(first);
        line = lines_.next();
        if (!line || lines_.number() > first + most_lines_a_row) {
          throw input_error("'{}', line {}: a quote is opened and not closed. Close or remove it.",
                            lines_.file(), first);
        }
      }
      unquoted_ = row.finish();
      fields.assign(unquoted_.begin(), unquoted_.end());
    }
    if (std::ranges::any_of(fields, [](std::string_view field) { return !trim(field).empty(); }))
      return true;
  }
  return false;
}

bool is_missing(std::string_view field) {
  return field.empty() || word_lists::missing_numbers.has(field);
}

std::optional<double> parse_decimal_comma(std::string_view field) {
  if (field.find('.') != std::string_view::npos) return std::nullopt;
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

bool is_number(std::string_view field) {
  return parse_number(field) || parse_decimal_comma(field);
}

}  // namespace cosift
