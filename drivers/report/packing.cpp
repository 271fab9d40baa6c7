#include "drivers/report/packing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <variant>

namespace cosift {
namespace {

std::string number_json(double value, Digits digits) {
  if (std::isnan(value)) return "null";
  // JSON has no word for infinity, but this overflows to it.
  if (std::isinf(value)) return value > 0 ? "1e999" : "-1e999";
  const bool is_count = value == std::round(value);
  return digits == Digits::all || is_count ? fmt::format("{}", value)
                                           : fmt::format("{:.6g}", value);
}

std::string packed_column(const Table& table, std::size_t column, const Indices& rows,
                          Digits digits) {
  // As in run.h5, one cell of text makes a column text.
  const bool has_text = std::ranges::any_of(table.rows(), [&](const std::vector<Cell>& row) {
    return std::holds_alternative<std::string>(row[column]);
  });
  Names values;
  Names texts;
  std::unordered_map<std::string, Index> places;
  for (const Index row : rows) {
    const Cell& cell = table.rows()[row][column];
    if (has_text) {
      const auto [entry, is_new] = places.try_emplace(cell_text(cell), std::ssize(texts));
      if (is_new) texts.push_back(entry->first);
      values.push_back(std::to_string(entry->second));
    } else {
      values.push_back(number_json(std::get<double>(cell), digits));
    }
  }
  return fmt::format(R"({{"name":{},{}"values":[{}]}})", script_json(table.header()[column]),
                     has_text ? fmt::format(R"("texts":{},)", script_json(texts)) : "",
                     fmt::join(values, ","));
}

}  // namespace

std::string script_json(const Json& json) {
  std::string safe;
  for (const char c : json_text(json, -1)) c == '<' ? safe.append("\\u003c") : safe.append(1, c);
  return safe;
}

std::string packed(const Table& table, const Indices& rows, Digits digits) {
  Names columns;
  for (std::size_t c = 0; c < table.header().size(); ++c)
    columns.push_back(packed_column(table, c, rows, digits));
  return fmt::format("[{}]", fmt::join(columns, ","));
}

}  // namespace cosift
