#include "drivers/report/chart_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/report/assets.h"
#include "drivers/report/packing.h"
#include "engine/evaluate/metrics.h"

namespace cosift {
namespace {

Json facts_of(const Tables& tables) {
  Json facts{{"classes", Names()}, {"positive", ""}, {"bestMethod", ""}};
  if (const auto classes = tables.find("class_names"); classes != tables.end()) {
    facts["classes"] = classes->second.texts("class");
    if (const auto positive = find_name(classes->second.texts("positive"), "1"))
      facts["positive"] = facts["classes"][*positive];
  }
  if (tables.contains("leads")) facts["bestMethod"] = tables.at("leads").texts("best").at(0);
  return facts;
}

}  // namespace

std::string chart_data(const Tables& tables, const Catalogue& catalogue) {
  Names charts;
  Json metrics = Json::object();
  for (const std::string& name : catalogue.charted()) {
    if (!tables.contains(name) || tables.at(name).empty()) continue;
    const Table& table = tables.at(name);
    charts.push_back(fmt::format(R"("{}":{{"cut":{},"columns":{}}})", name,
                                 script_json(Cut::of(tables, name).kept),
                                 packed(table, sequence(table.size()), Digits::six).json));
    if (!find_name(table.header(), "metric")) continue;
    for (const std::string& metric : distinct(table.texts("metric")))
      metrics[metric] = {{"meaning", catalogue.meaning("scores", metric)},
                         {"isLoss", is_loss(metric)}};
  }
  if (charts.empty()) return "";
  Json facts = facts_of(tables);
  facts["metrics"] = metrics;
  return fmt::format(R"({{"facts":{},"tables":{{{}}}}})", script_json(facts),
                     fmt::join(charts, ","));
}

std::string drawing_code(const Tables& tables) {
  return fmt::format("{};\n{};\n{}", cosift_chart_library,
                     tables.contains("ontology") ? cosift_graph_library : "", cosift_report_charts);
}

}  // namespace cosift
