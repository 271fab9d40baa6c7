#include "drivers/report/report.h"

#include <fmt/format.h>
#include <mustache.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "drivers/report/assets.h"

namespace cosift {

namespace {

namespace mustache = kainjow::mustache;

// With the charts' own limits, these keep a page under 5 MB.
constexpr Index most_rows = 2000;
constexpr Index most_chart_rows = 8000;
constexpr std::size_t most_cell_bytes = 300;

// Text that cannot end a script element.
std::string script_json(const Json& json) {
  std::string safe;
  for (const char c : json_text(json, -1)) c == '<' ? safe.append("\\u003c") : safe.append(1, c);
  return safe;
}

std::string short_number(double value) {
  if (std::isnan(value)) return "";
  return std::abs(value) >= 100 && std::abs(value) < 1e9 ? number_text(std::round(value))
                                                         : fmt::format("{:.3g}", value);
}

mustache::data list_of(const Names& texts) {
  return mustache::list(texts.begin(), texts.end());
}

mustache::data table_data(const std::string& title, const Table& table, const std::string& file) {
  const Index count = std::ssize(table.rows());
  mustache::list rows;
  for (const auto& row : std::span(table.rows()).first(std::min(count, most_rows))) {
    // Rendered here: a template takes a second over a large table.
    std::string cells;
    for (const Cell& cell : row) {
      const auto* text = std::get_if<std::string>(&cell);
      cells +=
          text == nullptr
              ? "<td class=n>" + short_number(std::get<double>(cell))
              : "<td>" + mustache::html_escape(text->size() > most_cell_bytes
                                                   ? fmt::format("{:.{}}…", *text, most_cell_bytes)
                                                   : *text);
    }
    rows.emplace_back(cells);
  }
  return mustache::object{
      {"title", title},
      {"header", list_of(table.header())},
      {"rows", rows},
      {"searchable", count > 10},
      {"note", count > most_rows
                   ? fmt::format("The first {} of {} rows; {} has all.", most_rows, count, file)
                   : ""}};
}

Table metrics_of(const Json& summary) {
  Json results = summary.at("command") == "sweep" || summary.at("command") == "fit"
                     ? Json::array()
                     : summary.at("results");
  if (summary.contains("nested")) results.push_back(summary["nested"]);
  for (const Json& control : summary.value("controls", Json::array())) results.push_back(control);
  Names metrics;
  for (const Json& result : results) {
    for (const auto& [name, value] : result.at("metrics").items()) metrics.push_back(name);
  }
  metrics = distinct(metrics);
  const bool by_list = summary.at("command") == "enrich";
  Table table(concatenated({by_list ? "list" : "method"}, metrics));
  for (const Json& result : results) {
    const Json& params = result.at("params");
    std::vector<Cell> row{by_list ? params.value("class", "") + " " + params.value("list", "")
                                  : result.value("method", "")};
    for (const std::string& name : metrics)
      row.emplace_back(result["metrics"].value(name, double{NAN}));
    table.add_row(row);
  }
  return table;
}

Json chart_values(const Table& table) {
  Json values = Json::array();
  for (const auto& row :
       std::span(table.rows()).first(std::min(std::ssize(table.rows()), most_chart_rows))) {
    Json& object = values.emplace_back(Json::object());
    for (std::size_t c = 0; c < row.size(); ++c) {
      const auto* number = std::get_if<double>(&row[c]);
      object[table.header()[c]] =
          number != nullptr ? Json(parse_number(fmt::format("{:.5g}", *number)).value_or(NAN))
                            : Json(std::get<std::string>(row[c]));
    }
  }
  return values;
}

// A chart appears if the run has its table.
mustache::list figures_of(const Tables& tables) {
  mustache::list figures;
  if (cosift_chart_library[0] == 0) return figures;
  for (Json& chart : Json::parse(cosift_report_charts)) {
    const auto table = tables.find(chart["table"]);
    if (table == tables.end() || table->second.rows().empty()) continue;
    chart["spec"]["data"] = {{"values", chart_values(table->second)}};
    figures.emplace_back(mustache::object{{"name", table->first},
                                          {"title", chart["title"].get<std::string>()},
                                          {"caption", chart["caption"].get<std::string>()},
                                          {"spec", script_json(chart["spec"])}});
  }
  return figures;
}

std::string shell_word(const Json& value) {
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) c == '\'' ? quoted.append("'\\''") : quoted.append(1, c);
  return quoted + "'";
}

std::string command_line(const Json& summary) {
  std::string line = "cosift " + shell_word(summary.at("command"));
  for (const auto& [name, value] : summary.at("options").items()) {
    const bool is_operand = name == "data" || name == "model" || name == "genes";
    for (const Json& one : value.is_array() ? value : Json::array({value})) {
      if (!is_operand) line += " " + shell_word("--" + name);
      if (!one.is_boolean()) line += " " + shell_word(one);
    }
  }
  return line;
}

}  // namespace

std::string report_html(const Json& summary, const Tables& tables) {
  const std::map<std::string, std::string> titles{{"fit", "Selected genes"},
                                                  {"cv", "Cross-validation"},
                                                  {"select", "Genes ranked without labels"},
                                                  {"sweep", "Parameter sweep"},
                                                  {"predict", "Predictions"},
                                                  {"enrich", "Enrichment"}};
  const Json& options = summary.at("options");
  const auto title = titles.find(summary.at("command"));
  mustache::list shown;
  if (const Table metrics = metrics_of(summary); !metrics.rows().empty())
    shown.push_back(table_data("Figures", metrics, "summary.json"));
  for (const auto& [name, heading] : {std::pair("features", "Genes"),
                                      {"enrichment", "Gene sets"},
                                      {"predictions", "Samples"},
                                      {"sweep", "Settings"},
                                      {"differences", "Paired differences"}}) {
    if (tables.contains(name) && !tables.at(name).rows().empty())
      shown.push_back(table_data(heading, tables.at(name), fmt::format("{}.tsv", name)));
  }
  const mustache::list figures = figures_of(tables);
  const bool has_graph = tables.contains("ontology") && cosift_graph_library[0] != 0;
  const Names warnings = summary.at("warnings");
  const mustache::object page{
      {"title", title != titles.end() ? title->second : "Results"},
      {"input", std::filesystem::path(options.value("data", options.value("genes", "")))
                    .filename()
                    .string()},
      {"notes", list_of(summary.value("notes", Names()))},
      {"conclusion", summary.value("conclusion", "")},
      {"has_warnings", !warnings.empty()},
      {"warnings", list_of(warnings)},
      {"tables", shown},
      {"figures", figures},
      {"graph", has_graph ? mustache::data(script_json(tables.at("ontology").texts("dot").at(0)))
                          : mustache::data(false)},
      {"lacks_charts", cosift_chart_library[0] == 0},
      {"command", command_line(summary)},
      {"version", summary.value("version", "")},
      {"seed", options.contains("seed") ? shell_word(options["seed"]) : "none"},
      {"fingerprint", summary.value("fingerprint", "")},
      {"style", cosift_report_style},
      {"chart_library", figures.empty() ? "" : cosift_chart_library},
      {"graph_library", has_graph ? cosift_graph_library : ""},
      {"script", cosift_report_script}};
  // Bytes that are not UTF-8 are left for the browser to replace.
  return mustache::mustache(cosift_report_page).render(page);
}

}  // namespace cosift
