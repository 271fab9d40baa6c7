#include "engine/models/fit.h"

#include <algorithm>
#include <stdexcept>

namespace cosift {

std::vector<double> NumberTable::column(const std::string& name) const {
  const Index place = std::ranges::find(header, name) - header.begin();
  if (place == std::ssize(header)) throw std::logic_error("a table has no column " + name);
  std::vector<double> numbers(rows());
  for (Index i = 0; i < std::ssize(numbers); ++i) numbers[i] = values[i * header.size() + place];
  return numbers;
}

std::vector<double> Fit::column(const std::string& table, const std::string& name) const {
  return tables.contains(table) ? tables.at(table).column(name) : std::vector<double>();
}

void Fit::add_tables(Index part, const NumberTables& of_part) {
  for (const auto& [name, own] : of_part) {
    NumberTable& all =
        tables.try_emplace(name, NumberTable{concatenated({"class"}, own.header)}).first->second;
    for (std::size_t k = 0; k < own.values.size(); ++k) {
      if (k % own.header.size() == 0) all.values.push_back(real(part));
      all.values.push_back(own.values[k]);
    }
  }
}

}  // namespace cosift
