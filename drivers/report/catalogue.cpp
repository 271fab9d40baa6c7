#include "drivers/report/catalogue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/report/assets.h"

namespace cosift {

Catalogue::Catalogue() : json_(Json::parse(cosift_report_catalogue)) {}

std::vector<ListedKind> Catalogue::listed() const {
  std::vector<ListedKind> kinds;
  for (const auto& [name, entry] : json_.at("listed").items()) {
    kinds.push_back({name, entry.at("title"), entry.value("file", ""),
                     entry.value("groups", Names()), entry.value("filters", Names())});
  }
  return kinds;
}

std::string Catalogue::meaning(const std::string& table, const std::string& column) const {
  const Json& own = json_.at("listed").at(table).at("columns");
  for (const Json* lines : {&own, &json_.at("columns")}) {
    if (lines->contains(column)) return lines->at(column);
  }
  for (const Json* lines : {&own, &json_.at("columns")}) {
    for (const auto& [pattern, line] : lines->items()) {
      if (pattern.ends_with('*') && column.starts_with(pattern.substr(0, pattern.size() - 1)))
        return line;
    }
  }
  return "";
}

Cut Cut::of(const Tables& tables, const std::string& table) {
  if (!tables.contains("cuts")) return {};
  const Table& cuts = tables.at("cuts");
  const Names names = cuts.texts("table");
  const Indices own = where(std::ssize(names), [&](Index k) { return names[k] == table; });
  if (own.empty()) return {};
  return {static_cast<Index>(cuts.numbers("rows")[own[0]]),
          fmt::format("{}", fmt::join(distinct(pick(cuts.texts("kept"), own)), " "))};
}

}  // namespace cosift
