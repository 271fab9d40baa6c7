#include "drivers/report/row_order.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/evaluate/even_choice.h"
#include "engine/evaluate/metrics.h"

namespace cosift {
namespace {

// The best settings first, by the metric of the sweep's map.
Indices settings_by_merit(const Table& settings, const Tables& tables) {
  Indices order = sequence(settings.size());
  if (!tables.contains("sweep_map") || tables.at("sweep_map").empty()) return order;
  const std::string metric = tables.at("sweep_map").texts("metric")[0];
  const std::vector<double>& values = settings.numbers(metric);
  const double sign = is_loss(metric) ? 1 : -1;
  std::ranges::stable_sort(
      order, {}, [&](Index k) { return std::isnan(values[k]) ? HUGE_VAL : sign * values[k]; });
  return order;
}

}  // namespace

std::vector<Indices> groups_of_rows(const Table& table, const Names& columns) {
  Indices keys(table.size());
  for (const std::string& column : columns) {
    if (!find_name(table.header(), column)) continue;
    std::unordered_map<std::string, Index> numbers;
    for (Index& key : keys) key *= std::ssize(keys);  // There are never more than a few columns.
    auto key = keys.begin();
    for (const std::string& text : table.texts(column))
      *key++ += numbers.try_emplace(text, std::ssize(numbers)).first->second;
  }
  std::map<Index, Indices> members;
  for (Index row = 0; row < std::ssize(keys); ++row) members[keys[row]].push_back(row);
  std::vector<Indices> groups;
  groups.reserve(members.size());
  for (auto& [key, rows] : members) groups.push_back(std::move(rows));
  // A ladder ranks its genes once for all classes, which says little about any one of them.
  if (groups.size() > 1 && find_name(table.header(), "rung")) {
    const std::vector<double>& weights = table.numbers("std_weight");
    for (Indices& rows : groups)
      std::ranges::stable_sort(rows, {}, [&](Index k) { return -std::abs(weights[k]); });
  }
  return groups;
}

Indices page_order(const ListedKind& kind, const Table& table, const Tables& tables) {
  return kind.name == "sweep" ? settings_by_merit(table, tables)
                              : in_turn(groups_of_rows(table, kind.groups), table.size());
}

}  // namespace cosift
