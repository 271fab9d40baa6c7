#include "drivers/report/packing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fmt/compile.h>

#include <array>
#include <charconv>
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
  if (digits == Digits::all || is_count) return fmt::format(FMT_COMPILE("{}"), value);
  std::array<char, 16> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 6).ptr};
}

std::string packed_column(const Table& table, Index column, const Indices& rows, Digits digits) {
  const bool has_text = table.has_text(column);
  Names values;
  Names texts;
  std::unordered_map<std::string, Index> places;
  for (const Index row : rows) {
    const Cell cell = table.cell(row, column);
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
  for (Index c = 0; c < std::ssize(table.header()); ++c)
    columns.push_back(packed_column(table, c, rows, digits));
  return fmt::format("[{}]", fmt::join(columns, ","));
}

}  // namespace cosift
