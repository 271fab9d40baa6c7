#include "drivers/report/listings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "drivers/report/packing.h"
#include "engine/evaluate/even_choice.h"

namespace cosift {
namespace {

constexpr Index rows_without_script = 100;

Table scores_of(const Summary& summary) {
  std::vector<ResultEntry> results;
  if (summary.command != "sweep" && summary.command != "fit") results = summary.results;
  if (summary.nested) results.push_back(*summary.nested);
  results = concatenated(std::move(results), summary.controls);
  Names metrics;
  for (const ResultEntry& result : results) {
    for (const auto& [name, value] : result.metrics) metrics.push_back(name);
  }
  metrics = distinct(metrics);
  const bool by_list = summary.command == "enrich";
  Table table(concatenated(by_list ? Names{"class", "list"} : Names{"method"}, metrics));
  for (const ResultEntry& result : results) {
    std::vector<Cell> row{result.method};
    if (by_list) row = {result.params.text("class"), result.params.text("list")};
    for (const std::string& name : metrics)
      row.emplace_back(result.metrics.contains(name) ? result.metrics.at(name) : NAN);
    table.add_row(row);
  }
  return table;
}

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

// A run writes each group's rows best first, so any start of this order is an even cut.
Indices groups_in_turn(const Table& table, const Names& columns) {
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
  return in_turn(groups, std::ssize(keys));
}

// Digits go first, and then rows from the end.
void pack_within(Listing& listing, const Table& table, Indices order, Index bytes) {
  // Room for the row that passes the limit.
  bytes -= bytes / 100;
  Packed data = packed(table, order, Digits::six, bytes);
  if (data.rows == std::ssize(order)) {
    Packed exact = packed(table, order, Digits::all, bytes);
    if (exact.rows == data.rows) data = std::move(exact);
  }
  order.resize(data.rows);
  listing.data = std::move(data.json);
  listing.rows = data.rows;
  for (const Index row : first_of(order, rows_without_script))
    listing.first_rows.push_back(table.row(row));
}

std::string on_cut(const Listing& listing, const Table& table, const Cut& earlier) {
  const Index all = std::max(earlier.rows, table.size());
  if (all == 0) return fmt::format("{} {} has all.", earlier.kept, listing.kind.file);
  if (listing.rows == all) return "";
  Names groups;
  for (const std::string& column : listing.kind.groups) {
    if (!find_name(table.header(), column)) continue;
    const Names texts = table.texts(column);
    if (std::ranges::adjacent_find(texts, std::not_equal_to()) != texts.end())
      groups.push_back(column);
  }
  std::string kept = earlier.kept;
  if (kept.empty())
    kept = groups.empty()
               ? "They are the leading ones."
               : fmt::format("They are the leading ones of each {}.", list_names(groups));
  return fmt::format("This page holds {} of the {} rows. {} {} has all.", listing.rows, all, kept,
                     listing.kind.file);
}

}  // namespace

std::vector<Listing> listings_of(const Summary& summary, const Tables& tables,
                                 const Catalogue& catalogue, Index bytes) {
  const Table scores = scores_of(summary);
  std::vector<Listing> listings;
  std::vector<const Table*> sources;
  for (const ListedKind& kind : catalogue.listed()) {
    const auto found = tables.find(kind.name);
    const Table* table = found == tables.end() ? nullptr : &found->second;
    if (kind.name == "scores") table = &scores;
    if (table == nullptr || (table->empty() && Cut::of(tables, kind.name).kept.empty())) continue;
    sources.push_back(table);
    Listing& listing = listings.emplace_back();
    listing.kind = kind;
    listing.header = table->header();
    for (const std::string& column : listing.header)
      listing.meanings.push_back(catalogue.meaning(kind.name, column));
  }
  // The smallest first, so that the room which they leave goes to the others.
  Indices by_size = sequence(std::ssize(listings));
  std::ranges::stable_sort(by_size, {}, [&](Index k) { return sources[k]->size(); });
  Index waiting = std::ssize(listings);
  for (const Index k : by_size) {
    Listing& listing = listings[k];
    const Table& table = *sources[k];
    pack_within(listing, table,
                listing.kind.name == "sweep" ? settings_by_merit(table, tables)
                                             : groups_in_turn(table, listing.kind.groups),
                bytes / waiting--);
    bytes = std::max<Index>(0, bytes - std::ssize(listing.data));
    listing.cut = on_cut(listing, table, Cut::of(tables, listing.kind.name));
  }
  return listings;
}

}  // namespace cosift
