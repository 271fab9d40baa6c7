#include "drivers/report/report.h"

#include <fmt/format.h>
#include <mustache.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <variant>
#include <vector>

#include "drivers/report/assets.h"
#include "drivers/report/chart_data.h"
#include "drivers/report/listings.h"
#include "drivers/report/packing.h"
#include "drivers/report/scores.h"
#include "drivers/results/figure_text.h"
#include "io/text/shell_word.h"

namespace cosift {

namespace {

namespace mustache = kainjow::mustache;

// The tables get what the charts and libraries leave of a page that can be mailed.
constexpr Index page_bytes = 4'400'000;
constexpr Index least_table_bytes = 500'000;

// As table.js shows it.
std::string cell_html(const Cell& cell, bool is_whole) {
  constexpr std::size_t most_letters = 200;
  if (const auto* text = std::get_if<std::string>(&cell)) {
    const std::string start = is_whole ? *text : fmt::format("{:.{}}", *text, most_letters);
    return "<td>" + mustache::html_escape(start) + (start.size() < text->size() ? "…" : "");
  }
  const double value = std::get<double>(cell);
  return std::isnan(value) ? "<td>" : "<td class=n>" + mustache::html_escape(figure_text(value));
}

mustache::data list_of(const Names& texts) {
  return mustache::list(texts.begin(), texts.end());
}

mustache::data list_of(const std::vector<Explained>& terms) {
  mustache::list list;
  for (const Explained& term : terms)
    list.emplace_back(mustache::object{{"column", term.name},
                                       {"is_in_file", !term.name.empty()},
                                       {"label", term.label},
                                       {"meaning", term.meaning}});
  return list;
}

mustache::data table_of(const Listing& listing) {
  const bool is_fixed = listing.kind.form == "fixed";
  // Rendered here, since a template is slow.
  std::string rows;
  for (const std::vector<Cell>& row : listing.first_rows) {
    rows += "<tr>";
    for (const Cell& cell : row) rows += cell_html(cell, is_fixed);
    rows += "\n";
  }
  const Index shown = std::ssize(listing.first_rows);
  return mustache::object{
      {"name", listing.kind.name},
      {"title", listing.kind.title},
      {"file", listing.kind.file},
      {"form", listing.kind.form},
      {"is_fixed", is_fixed},
      {"is_folded", listing.kind.form == "folded"},
      {"filters", script_json(listing.kind.filters)},
      {"columns", list_of(listing.columns)},
      {"terms", list_of(listing.terms)},
      {"rows", rows},
      {"count",
       shown < listing.rows ? fmt::format("Showing {} of {} rows.", shown, listing.rows) : ""},
      {"cut", listing.cut},
      {"data", listing.data}};
}

// Those that the run has an answer to. The last is how it was done.
mustache::list questions_of(const ReportedRun& run, const std::vector<Listing>& listings,
                            bool has_charts) {
  mustache::list answered;
  for (const Question& question : run.catalogue.questions()) {
    Names charts = question.charts;
    std::erase_if(
        charts, [&](const std::string& name) { return !has_charts || run.find(name) == nullptr; });
    mustache::list tables;
    for (const std::string& name : question.tables) {
      for (const Listing& listing : listings) {
        if (listing.kind.name == name) tables.push_back(table_of(listing));
      }
    }
    const bool is_last = question.id == "how";
    if (charts.empty() && tables.empty() && !is_last) continue;
    answered.emplace_back(mustache::object{{"id", question.id},
                                           {"question", question.title},
                                           {"chart_names", list_of(charts)},
                                           {"tables", tables},
                                           {"is_last", is_last}});
  }
  return answered;
}

mustache::list tiles_of(const std::vector<KeyFigure>& figures) {
  mustache::list tiles;
  for (const auto& [label, value, beneath, meaning] : figures)
    tiles.emplace_back(mustache::object{
        {"label", label}, {"value", value}, {"beneath", beneath}, {"meaning", meaning}});
  return tiles;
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

std::string input_name(const Summary& summary) {
  const std::string operand = summary.command == "enrich" ? "genes" : "data";
  Names paths{summary.options.text(operand)};
  for (const auto& [name, value] : summary.options.items) {
    if (const auto* several = std::get_if<Names>(&value); several != nullptr && name == operand)
      paths = *several;
  }
  for (std::string& path : paths) path = std::filesystem::path(path).filename();
  return list_names(paths, 2);
}

std::string title_of(const std::string& command) {
  const std::map<std::string, std::string> titles{{"fit", "Selected genes"},
                                                  {"cv", "Cross-validation"},
                                                  {"select", "Genes ranked without labels"},
                                                  {"sweep", "Parameter sweep"},
                                                  {"predict", "Predictions"},
                                                  {"enrich", "Enrichment"}};
  return titles.contains(command) ? titles.at(command) : "Results";
}

}  // namespace

std::string report_html(const Summary& summary, const Tables& tables) {
  const ReportedRun run{tables};
  const bool can_draw = cosift_chart_library[0] != 0;
  const std::string charts = can_draw ? chart_data(run) : "";
  const std::string libraries = charts.empty() ? "" : drawing_code(tables);
  const Index table_bytes =
      std::max(least_table_bytes, page_bytes - std::ssize(charts) - std::ssize(libraries));
  const std::string seed = summary.options.text("seed");
  const mustache::object page{
      {"title", title_of(summary.command)},
      {"input", input_name(summary)},
      {"notes", list_of(summary.notes)},
      {"conclusion", summary.conclusion},
      {"has_warnings", !summary.warnings.empty()},
      {"warning_count", counted(std::ssize(summary.warnings), "warning")},
      {"warnings", list_of(summary.warnings)},
      {"has_findings", !summary.warnings.empty() || !summary.notes.empty()},
      {"tiles", tiles_of(key_figures(summary, run))},
      {"questions", questions_of(run, listings_of(summary, run, table_bytes), !charts.empty())},
      {"lacks_charts", !can_draw},
      {"has_charts", !charts.empty()},
      {"charts", charts},
      {"methods", list_of(tables.contains("methods_text") ? tables.at("methods_text").texts("text")
                                                          : Names())},
      {"has_methods", tables.contains("methods_text")},
      {"command", command_line(summary)},
      {"version", summary.version},
      {"seed", seed.empty() ? "none" : seed},
      {"fingerprint", summary.key.data},
      {"style", cosift_report_style},
      {"drawing_code", libraries},
      {"script", cosift_report_script}};
  // Bytes that are not UTF-8 are left for the browser to replace.
  return mustache::mustache(cosift_report_page).render(page);
}

}  // namespace cosift
