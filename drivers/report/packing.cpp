#include "drivers/report/packing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <utility>
#include <variant>

namespace cosift {
namespace {

void append_number(std::string& json, double value, Digits digits) {
  std::array<char, 32> text{};
  char* end = text.data();
  if (std::isnan(value)) {
    json += "null";
  } else if (std::isinf(value)) {
    json +=
        value > 0 ? "1e999" : "-1e999";  // JSON has no word for infinity, but this overflows to it.
  } else if (digits == Digits::all || value == std::round(value) || std::abs(value - 1) < 1e-5) {
    end = fmt::format_to(end, FMT_COMPILE("{}"), value);
  } else {
    end = std::to_chars(end, text.end(), value, std::chars_format::general, 6).ptr;
  }
  json.append(text.data(), end);
}

// One column's JSON, which grows a row at a time.
class PackedColumn {
 public:
  PackedColumn(const Table& table, Index column, MethodLabels labels)
      : table_(table),
        column_(column),
        labels_(std::move(labels)),
        name_(script_json(table.header()[column])) {}

  void add(Index row, Digits digits) {
    if (!values_.empty()) values_ += ',';
    const Cell cell = table_.cell(row, column_);
    if (!table_.has_text(column_)) return append_number(values_, std::get<double>(cell), digits);
    const auto [entry, is_new] = places_.try_emplace(cell_text(cell), std::ssize(places_));
    if (is_new) texts_.append(texts_.empty() ? "" : ",").append(script_json(labels_(entry->first)));
    values_ += std::to_string(entry->second);
  }

  // At least the length of its JSON.
  Index bytes() const { return std::ssize(name_) + std::ssize(texts_) + std::ssize(values_) + 34; }

  std::string json() const {
    return fmt::format(R"({{"name":{},{}"values":[{}]}})", name_,
                       table_.has_text(column_) ? R"("texts":[)" + texts_ + "]," : "", values_);
  }

 private:
  const Table& table_;
  Index column_;
  MethodLabels labels_;
  std::string name_;
  std::string texts_;
  std::string values_;
  std::unordered_map<std::string, Index> places_;
};

}  // namespace

std::string script_json(const Json& json) {
  std::string safe;
  for (const char c : json_text(json, -1)) c == '<' ? safe.append("\\u003c") : safe.append(1, c);
  return safe;
}

Packed packed(const Table& table, const Indices& rows, const Indices& columns,
              const MethodLabels& labels, Digits digits, Index bytes) {
  std::vector<PackedColumn> parts;
  for (const Index c : columns)
    parts.emplace_back(table, c, MethodLabels::suit(table.header()[c]) ? labels : MethodLabels());
  Packed result;
  for (Index used = 0; result.rows < std::ssize(rows) && used <= bytes; ++result.rows) {
    used = 0;
    for (PackedColumn& column : parts) {
      column.add(rows[result.rows], digits);
      used += column.bytes();
    }
  }
  for (const PackedColumn& column : parts)
    result.json.append(result.json.empty() ? "" : ",").append(column.json());
  result.json = "[" + result.json + "]";
  return result;
}

}  // namespace cosift
