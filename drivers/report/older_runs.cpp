#include "drivers/report/older_runs.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace cosift {
namespace {

bool lacks(const Tables& tables, const std::string& table, const std::string& column) {
  return tables.contains(table) && !tables.at(table).empty() &&
         !find_name(tables.at(table).header(), column);
}

void add_column(Table& table, const std::string& name, const std::function<Cell(Index)>& cell_of) {
  Table wider(concatenated(table.header(), {name}));
  for (Index k = 0; k < table.size(); ++k) wider.add_row(concatenated(table.row(k), {cell_of(k)}));
  table = std::move(wider);
}

void note_cut(Tables& tables, const std::string& table, Index rows, const std::string& kept) {
  tables.try_emplace("cuts", Names{"table", "rows", "kept"}).first->second.add(table, rows, kept);
}

// A list was named "class: up".
void split_lists(Table& bars) {
  Table split(concatenated(bars.header(), {"class"}));
  const Index column = bars.column("list");
  for (Index k = 0; k < bars.size(); ++k) {
    std::vector<Cell> row = bars.row(k);
    const std::string list = cell_text(row[column]);
    const std::size_t colon = list.rfind(": ");
    if (colon != std::string::npos) row[column] = list.substr(colon + 2);
    row.emplace_back(colon == std::string::npos ? "" : list.substr(0, colon));
    split.add_row(row);
  }
  bars = std::move(split);
}

void update_enrichment(Tables& tables, const Summary& summary) {
  split_lists(tables.at("enrichment_bars"));
  double tests = 0;
  for (const ResultEntry& list : summary.results)
    tests += list.metrics.contains("sets") ? list.metrics.at("sets") : 0;
  note_cut(tables, "enrichment", static_cast<Index>(tests),
           "They are each list's strongest sets, of those that hold any of its genes.");
}

void mark_best(Table& map) {
  const std::vector<double> values = map.numbers("value");
  const double best =
      is_loss(map.texts("metric")[0]) ? std::ranges::min(values) : std::ranges::max(values);
  const Index first = std::ranges::find(values, best) - values.begin();
  add_column(map, "best", [&](Index k) { return Table::cell_of(k == first); });
}

void mark_calls(Table& calls) {
  const Names called = calls.texts("predicted");
  const Names labels = calls.texts("label");
  if (std::ranges::all_of(labels, &std::string::empty)) return;
  add_column(calls, "call", [&](Index k) {
    if (labels[k].empty()) return "";
    return called[k] == labels[k] ? "right" : "wrong";
  });
}

// Only the first method was drawn, and only 12 classes had curves.
void update_scores(Tables& tables, const std::string& method, bool has_others) {
  const Names classes = distinct(tables.at("confusion").texts("label"));
  for (const std::string name :
       {"confusion", "frequencies", "roc", "precision_recall", "calibration"}) {
    if (!lacks(tables, name, "method")) continue;
    Table& table = tables.at(name);
    const bool is_curve = find_name(table.header(), "series").has_value();
    if (is_curve && classes.size() == 2) continue;
    add_column(table, "method", [&](Index) { return method; });
    std::string lacking = has_others ? "This older run stored it for the first method only. " : "";
    if (is_curve && classes.size() > 12) lacking += "This older run stored 12 classes' curves. ";
    if (!lacking.empty()) note_cut(tables, name, 0, lacking + "Run it again to get all.");
  }
}

}  // namespace

void bring_up_to_date(Tables& tables, const Summary& summary) {
  if (lacks(tables, "weights", "class") &&
      distinct(tables.at("features").texts("class")).size() > 1)
    note_cut(tables, "weights", 0, "In this older run, p compares all the classes at once.");
  if (lacks(tables, "enrichment_bars", "class")) update_enrichment(tables, summary);
  if (lacks(tables, "sweep_map", "best")) mark_best(tables.at("sweep_map"));
  if (lacks(tables, "permutations", "value")) {
    Table& shuffles = tables.at("permutations");
    const std::vector<double> values = shuffles.numbers("auc");
    add_column(shuffles, "value", [&](Index k) { return values[k]; });
    add_column(shuffles, "metric", [](Index) { return "auc"; });
  }
  if (lacks(tables, "expression", "sample"))
    note_cut(tables, "expression", 0,
             "This older run stored up to 150 samples, without their names or regard to class.");
  if (lacks(tables, "predictions", "call") && !lacks(tables, "predictions", "label"))
    mark_calls(tables.at("predictions"));
  if (summary.command == "predict" && !tables.contains("predictions")) {
    tables["predictions"] = Table({"sample", "predicted"});
    note_cut(tables, "predictions", 0, "This older run stored no rows for over 1,000 samples.");
  }
  if (lacks(tables, "confusion", "method") && !summary.results.empty())
    update_scores(tables, summary.nested ? summary.nested->method : summary.results[0].method,
                  !summary.nested && summary.results.size() > 1);
}

}  // namespace cosift
