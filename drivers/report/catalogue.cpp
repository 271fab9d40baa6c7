#include "drivers/report/catalogue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "drivers/report/assets.h"

namespace cosift {

Catalogue::Catalogue(const Tables& tables)
    : json_(Json::parse(cosift_report_catalogue)),
      is_of_clusters_(tables.contains("clustering") ||
                      (tables.contains("sweep") && find_name(tables.at("sweep").header(), "nmi"))) {
}

std::vector<Question> Catalogue::questions() const {
  std::vector<Question> questions;
  for (const Json& entry : json_.at("sections"))
    questions.push_back({entry.at("id"), entry.at("title"), entry.at("charts").get<Names>(),
                         entry.at("tables").get<Names>()});
  return questions;
}

std::vector<ListedKind> Catalogue::listed() const {
  std::vector<ListedKind> kinds;
  for (const auto& [name, entry] : json_.at("listed").items()) {
    kinds.push_back({name, entry.at("title"), entry.value("file", ""), entry.value("form", ""),
                     entry.value("groups", Names()), entry.value("filters", Names()),
                     entry.value("first", Names())});
  }
  return kinds;
}

// The first entry of that name, or else the longest of those that end in * and match its start.
Explained Catalogue::explain(const std::string& table, const std::string& column) const {
  const Json* calibration = &json_.at("calibration_metrics");
  std::vector lists{&json_.at("listed").at(table).at("columns"), &json_.at("columns")};
  if (is_of_clusters_) lists.push_back(&json_.at("clustering_metrics"));
  lists.insert(lists.end(), {&json_.at("metrics"), calibration});
  Explained found{column, column};
  std::size_t longest = 0;
  Index place = 0;
  for (const Json* list : lists) {
    for (const auto& [name, entry] : list->items()) {
      ++place;
      const bool is_better = name.ends_with('*') && name.size() > longest &&
                             column.starts_with(name.substr(0, name.size() - 1));
      if (name != column && !is_better) continue;
      found = {column, entry.at(0), entry.at(1), place, list == calibration};
      if (name == column) return found;
      found.label.replace(found.label.find('*'), 1, column.substr(name.size() - 1));
      longest = name.size();
    }
  }
  return found;
}

std::vector<Explained> Catalogue::metrics(const Names& names) const {
  std::vector<Explained> found;
  for (const std::string& name : distinct(names)) found.push_back(metric(name));
  std::ranges::stable_sort(found, {}, [](const Explained& one) {
    const double time = parse_number(one.name.substr(one.name.rfind('_') + 1)).value_or(-1);
    // What was observed at a time stands next to what was predicted for it.
    return std::tuple(one.meaning.empty(), one.is_calibration, one.is_calibration ? time : 0,
                      one.place, time);
  });
  return found;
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
