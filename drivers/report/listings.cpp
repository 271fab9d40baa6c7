#include "drivers/report/listings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "drivers/report/packing.h"
#include "drivers/report/row_order.h"
#include "drivers/report/scores.h"
#include "drivers/results/figure_text.h"

namespace cosift {
namespace {

constexpr Index rows_without_script = 100;

Table lists_of(const Summary& summary) {
  const bool has_classes = std::ranges::any_of(
      summary.results, [](const ResultEntry& list) { return !list.params.text("class").empty(); });
  Table table({"list", "class", "selected", "sets", "enriched"});
  for (const ResultEntry& list : summary.results) {
    const std::string target = list.params.text("class");
    const auto count = [&](const char* name) {
      return list.metrics.contains(name) ? list.metrics.at(name) : NAN;
    };
    table.add(list.params.text("list"), target.empty() && has_classes ? "(shared by all)" : target,
              count("selected"), count("sets"), count("enriched"));
  }
  return table;
}

// Each estimate with its ends in one cell, and metrics in words.
Table with_intervals(const Table& table, const Catalogue& catalogue) {
  Names header = table.header();
  std::map<std::string, std::string> prefixes;  // Of the columns of an estimate's ends.
  for (const std::string& name : table.header()) {
    if (find_name(table.header(), name + "_low")) prefixes[name] = name + "_";
    if (find_name({"estimate", "observed", "hazard_ratio", "odds_ratio", "effect"}, name))
      prefixes[name] = "";
  }
  for (const auto& [name, prefix] : prefixes) {
    std::erase(header, prefix + "low");
    std::erase(header, prefix + "high");
  }
  Table joined(header);
  for (Index k = 0; k < table.size(); ++k) {
    std::vector<Cell> row;
    for (const std::string& name : header) {
      Cell& cell = row.emplace_back(table.cell(k, table.column(name)));
      if (name == "metric") cell = catalogue.metric(cell_text(cell)).label;
      if (!prefixes.contains(name)) continue;
      const std::string& prefix = prefixes.at(name);
      cell = IntervalText::of({table.numbers(name)[k], table.numbers(prefix + "low")[k],
                               table.numbers(prefix + "high")[k]})
                 .text();
    }
    joined.add_row(row);
  }
  return joined;
}

// Nothing for a table that is listed as the run has it.
std::optional<Composed> composed_for(const std::string& name, const Summary& summary,
                                     const ReportedRun& run) {
  if (name == (summary.command == "select" ? "ranking" : "scores"))
    return scores_of(summary, run, /*of_calibration=*/false);
  if (name == "calibration_scores") return scores_of(summary, run, /*of_calibration=*/true);
  if (name == "differences") return differences_of(run);
  if (name == "lists" && summary.command == "enrich") return Composed{lists_of(summary), {}};
  const Table* table = run.find(name);
  if (table != nullptr &&
      find_name({"classes", "studies", "survival_calibration", "covariates"}, name))
    return Composed{with_intervals(*table, run.catalogue), {}};
  return std::nullopt;
}

// The row's name first. A column that names one method throughout says nothing.
Indices columns_shown(const ListedKind& kind, const Table& table) {
  Indices columns = sequence(std::ssize(table.header()));
  std::ranges::stable_sort(columns, {}, [&](Index c) {
    return std::ranges::find(kind.first, table.header()[c]) - kind.first.begin();
  });
  std::erase_if(columns, [&](Index c) {
    if (table.header()[c] != "method" || kind.name == "sweep") return false;
    const Names methods = table.texts("method");
    return std::ranges::adjacent_find(methods, std::not_equal_to()) == methods.end();
  });
  return columns;
}

// Digits go first, and then rows from the end.
void pack_within(Listing& listing, const Table& table, const ReportedRun& run, Index bytes) {
  const Indices columns = columns_shown(listing.kind, table);
  const Indices order = page_order(listing.kind, table, run.tables);
  // Room for the row that passes the limit.
  bytes -= bytes / 100;
  Packed data = packed(table, order, columns, run.labels, Digits::six, bytes);
  if (data.rows == std::ssize(order)) {
    Packed exact = packed(table, order, columns, run.labels, Digits::all, bytes);
    if (exact.rows == data.rows) data = std::move(exact);
  }
  listing.data = std::move(data.json);
  listing.rows = data.rows;
  for (const Index c : columns)
    listing.columns.push_back(run.catalogue.explain(listing.kind.name, table.header()[c]));
  if (listing.terms.empty()) listing.terms = listing.columns;
  for (const Index k :
       first_of(order, listing.kind.form == "fixed" ? data.rows
                                                    : std::min(data.rows, rows_without_script))) {
    std::vector<Cell>& row = listing.first_rows.emplace_back(pick(table.row(k), columns));
    for (std::size_t c = 0; c < row.size(); ++c) {
      if (MethodLabels::suit(listing.columns[c].name)) row[c] = run.labels(cell_text(row[c]));
    }
  }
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

std::vector<Listing> listings_of(const Summary& summary, const ReportedRun& run, Index bytes) {
  const Tables& tables = run.tables;
  Tables made;
  std::vector<Listing> listings;
  std::vector<const Table*> sources;
  for (const ListedKind& kind : run.catalogue.listed()) {
    const Table* table = tables.contains(kind.name) ? &tables.at(kind.name) : nullptr;
    Listing listing;
    listing.kind = kind;
    if (std::optional<Composed> composed = composed_for(kind.name, summary, run)) {
      table = &(made[kind.name] = std::move(composed->table));
      listing.terms = std::move(composed->terms);
    }
    if (table == nullptr || (table->empty() && Cut::of(tables, kind.name).kept.empty())) continue;
    sources.push_back(table);
    listings.push_back(std::move(listing));
  }
  // The smallest first, so that the room which they leave goes to the others.
  Indices by_size = sequence(std::ssize(listings));
  std::ranges::stable_sort(by_size, {}, [&](Index k) { return sources[k]->size(); });
  Index waiting = std::ssize(listings);
  for (const Index k : by_size) {
    Listing& listing = listings[k];
    const Table& table = *sources[k];
    pack_within(listing, table, run, bytes / waiting--);
    bytes = std::max<Index>(0, bytes - std::ssize(listing.data));
    listing.cut = on_cut(listing, table, Cut::of(tables, listing.kind.name));
  }
  return listings;
}

}  // namespace cosift
