#include "io/names/row_numbers.h"

#include <algorithm>
#include <string>

#include "io/names/name_parts.h"

namespace cosift {

bool counts_rows(const Names& column) {
  const Index first = !column.empty() && column[0] == "0" ? 0 : 1;
  for (Index row = 0; row < std::ssize(column); ++row) {
    if (column[row] != std::to_string(first + row)) return false;
  }
  return true;
}

bool may_be_row_numbers(const Names& column) {
  // Entrez IDs run far beyond the number of genes.
  const double limit = 3 * real(column.size());
  const auto is_small = [&](const std::string& cell) {
    return is_digits(cell) && parse_number(cell).value_or(limit) < limit;
  };
  return std::ranges::all_of(column, is_small) && repeated_names(column).empty();
}

}  // namespace cosift
