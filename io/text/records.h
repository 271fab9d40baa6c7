#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/text/lines.h"

namespace cosift {

using Fields = std::vector<std::string_view>;

/// The fields of one line, trimmed and unquoted. A space as delimiter stands for any run of them.
Names split_fields(std::string_view line, char delimiter);

/// The rows of a delimited table. Empty rows are passed over.
class Records {
 public:
  Records(Lines& lines, char delimiter) : lines_(lines), delimiter_(delimiter) {}

  /// Whether there was another row. Fields are not trimmed, and valid until the next call.
  bool next(Fields& fields);

 private:
  Lines& lines_;
  char delimiter_;
  Names unquoted_;
};

/// Whether a trimmed field stands for no value: empty, NA, NaN and the like.
bool is_missing(std::string_view field);

/// The number that a field spells with a decimal comma, if any.
std::optional<double> parse_decimal_comma(std::string_view field);

/// A number with either decimal mark.
bool is_number(std::string_view field);

}  // namespace cosift
