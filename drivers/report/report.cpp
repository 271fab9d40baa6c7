#include "drivers/report/report.h"

#include <fmt/format.h>
#include <mustache.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "drivers/report/assets.h"
#include "io/input/shell_word.h"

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

Table metrics_of(const Summary& summary) {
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
  Table table(concatenated({by_list ? "list" : "method"}, metrics));
  for (const ResultEntry& result : results) {
    std::vector<Cell> row{by_list ? result.params.text("class") + " " + result.params.text("list")
                                  : result.method};
    for (const std::string& name : metrics)
      row.emplace_back(result.metrics.contains(name) ? result.metrics.at(name) : NAN);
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

std::string command_line(const Summary& summary) {
  std::string line = "cosift " + shell_word(summary.command);
  for (const auto& [name, value] : summary.options.items) {
    // At its default it changes nothing, and a method that ignores it would warn.
    if (name == "top" && !summary.key.settings.contains("--top")) continue;
    const bool is_operand = name == "data" || name == "model" || name == "genes";
    const auto* several = std::get_if<Names>(&value);
    for (const std::string& one :
         several != nullptr ? *several : Names{summary.options.text(name)}) {
      if (!is_operand) line += " " + shell_word("--" + name);
      if (!std::holds_alternative<bool>(value)) line += " " + shell_word(one);
    }
  }
  return line;
}

}  // namespace

std::string report_html(const Summary& summary, const Tables& tables) {
  const std::map<std::string, std::string> titles{{"fit", "Selected genes"},
                                                  {"cv", "Cross-validation"},
                                                  {"select", "Genes ranked without labels"},
                                                  {"sweep", "Parameter sweep"},
                                                  {"predict", "Predictions"},
                                                  {"enrich", "Enrichment"}};
  const std::string input = summary.options.text(summary.command == "enrich" ? "genes" : "data");
  const std::string seed = summary.options.text("seed");
  const auto title = titles.find(summary.command);
  mustache::list shown;
  if (const Table metrics = metrics_of(summary); !metrics.rows().empty())
    shown.push_back(table_data("Figures", metrics, "summary.json"));
  for (const auto& [name, heading] : {std::pair("sets", "Credible sets"),
                                      {"classes", "Each class against the rest"},
                                      {"features", "Genes"},
                                      {"markers", "Highest in each class"},
                                      {"covariates", "Covariates"},
                                      {"enrichment", "Gene sets"},
                                      {"predictions", "Samples"},
                                      {"sweep", "Settings"},
                                      {"ladder", "Panel sizes"},
                                      {"differences", "Paired differences"}}) {
    if (tables.contains(name) && !tables.at(name).rows().empty())
      shown.push_back(table_data(
          heading, tables.at(name),
          name == std::string_view("classes") ? "summary.json" : fmt::format("{}.tsv", name)));
  }
  const mustache::list figures = figures_of(tables);
  const bool has_graph = tables.contains("ontology") && cosift_graph_library[0] != 0;
  const mustache::object page{
      {"title", title != titles.end() ? title->second : "Results"},
      {"input", std::filesystem::path(input).filename().string()},
      {"notes", list_of(summary.notes)},
      {"conclusion", summary.conclusion},
      {"has_warnings", !summary.warnings.empty()},
      {"warnings", list_of(summary.warnings)},
      {"tables", shown},
      {"figures", figures},
      {"graph", has_graph ? mustache::data(script_json(tables.at("ontology").texts("dot").at(0)))
                          : mustache::data(false)},
      {"lacks_charts", cosift_chart_library[0] == 0},
      {"methods", list_of(tables.contains("methods_text") ? tables.at("methods_text").texts("text")
                                                          : Names())},
      {"has_methods", tables.contains("methods_text")},
      {"command", command_line(summary)},
      {"version", summary.version},
      {"seed", seed.empty() ? "none" : seed},
      {"fingerprint", summary.key.data},
      {"style", cosift_report_style},
      {"chart_library", figures.empty() ? "" : cosift_chart_library},
      {"graph_library", has_graph ? cosift_graph_library : ""},
      {"script", cosift_report_script}};
  // Bytes that are not UTF-8 are left for the browser to replace.
  return mustache::mustache(cosift_report_page).render(page);
}

}  // namespace cosift
