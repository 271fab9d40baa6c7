#include "drivers/report/chart_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "drivers/report/assets.h"
#include "drivers/report/packing.h"
#include "drivers/report/row_order.h"
#include "engine/evaluate/metrics.h"

namespace cosift {
namespace {

Json facts_of(const ReportedRun& run) {
  Json facts{{"classes", Names()},
             {"positive", run.positive_class()},
             {"bestMethod", run.labels(run.best_method())},
             {"methodNames", Json::array()},
             {"horizons", Json::array()}};
  for (const auto& [name, label] : run.labels.labels)
    facts["methodNames"].push_back(Names{label, name});
  if (const Table* horizons = run.find("horizons"))
    facts["horizons"] = distinct(horizons->numbers("horizon"));
  if (const Table* classes = run.find("class_names")) facts["classes"] = classes->texts("class");
  return facts;
}

// The first genes of each class, in the order of their table.
Table weights_of(const Table& genes) {
  constexpr Index drawn_of_each = 30;
  Table weights({"class", "feature", "std_weight", "std_error", "difference", "evidence"});
  const std::vector<double>& p =
      genes.numbers(find_name(genes.header(), "class_p") ? "class_p" : "p");
  const std::vector<double>& sizes = genes.numbers("std_weight");
  for (Indices rows : groups_of_rows(genes, {"class"})) {
    std::erase_if(rows, [&](Index k) { return sizes[k] == 0; });
    for (const Index k : first_of(rows, drawn_of_each)) {
      const auto cell = [&](const char* column) { return genes.cell(k, genes.column(column)); };
      weights.add(cell("class"), cell("feature"), sizes[k], cell("std_error"), cell("difference"),
                  -std::log10(std::max(p[k], 1e-300)));
    }
  }
  return weights;
}

}  // namespace

std::string chart_data(const ReportedRun& run) {
  Names charts;
  Names metrics;
  for (const Question& question : run.catalogue.questions()) {
    for (const std::string& name : question.charts) {
      if (run.find(name) == nullptr) continue;
      const Table table =
          name == "weights" ? weights_of(run.tables.at("features")) : run.tables.at(name);
      charts.push_back(fmt::format(
          R"("{}":{{"cut":{},"columns":{}}})", name, script_json(Cut::of(run.tables, name).kept),
          packed(table, sequence(table.size()), sequence(std::ssize(table.header())), run.labels,
                 Digits::six)
              .json));
      if (find_name(table.header(), "metric"))
        metrics = concatenated(metrics, table.texts("metric"));
    }
  }
  if (charts.empty()) return "";
  Json facts = facts_of(run);
  facts["metrics"] = Json::object();
  for (const Explained& metric : run.catalogue.metrics(metrics))
    facts["metrics"][metric.name] = {{"label", metric.label},
                                     {"meaning", metric.meaning},
                                     {"isLoss", is_loss(metric.name)},
                                     {"isCalibration", metric.is_calibration}};
  return fmt::format(R"({{"facts":{},"tables":{{{}}}}})", script_json(facts),
                     fmt::join(charts, ","));
}

std::string drawing_code(const Tables& tables) {
  return fmt::format("{};\n{};\n{}", cosift_chart_library,
                     tables.contains("ontology") ? cosift_graph_library : "", cosift_report_charts);
}

}  // namespace cosift
