#include "io/text/cell_format.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "engine/base/text.h"

namespace cosift {

// The numbers are those of ECMA-376; the later ranges are East Asian.
CellFormat CellFormat::built_in(Index id) {
  return {(id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 ||
          (id >= 50 && id <= 58)};
}

CellFormat CellFormat::of_code(std::string_view code) {
  constexpr std::size_t longest_id = 30;
  if (code.size() <= longest_id && code.find_first_not_of('0') == std::string_view::npos)
    return {false, static_cast<int>(code.size())};
  std::string letters;
  for (std::size_t k = 0; k < code.size(); ++k) {
    if (code[k] == '"' || code[k] == '[') {
      k = std::min(code.find(code[k] == '"' ? '"' : ']', k + 1), code.size());
    } else if (code[k] == '\\' || code[k] == '_' || code[k] == '*') {
      ++k;
    } else {
      letters += code[k];
    }
  }
  return {lower_case(letters).find_first_of("dy") != std::string::npos};
}

std::string CellFormat::text(double value, bool counts_from_1904) const {
  namespace chrono = std::chrono;
  constexpr double last_day = 2'958'465;  // Of the year 9999.
  if (is_date && value >= 1 && value <= last_day) {
    // Excel believes in 29 February 1900, its day 60.
    const chrono::sys_days epoch = counts_from_1904
                                       ? chrono::year{1904} / 1 / 1
                                       : chrono::year{1899} / 12 / (value < 60 ? 31 : 30);
    const chrono::year_month_day day(epoch + chrono::days(static_cast<int>(value)));
    return fmt::format("{}-{:02}-{:02}", int{day.year()}, unsigned{day.month()},
                       unsigned{day.day()});
  }
  if (least_digits > 1 && value >= 0 && value == std::floor(value))
    return fmt::format("{:0{}.0f}", value, least_digits);
  return number_text(value);
}

}  // namespace cosift
