#include "drivers/results/atypical.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cosift {

void record_atypical(Record& record, ResultEntry& entry, const PredictionTable& table,
                     const Cohort& cohort, const std::string& whose) {
  if (cohort.outcome.class_count() < 3) return;
  Indices scored(table.classes);
  Indices atypical(table.classes);
  Index all_scored = 0;
  Index all_atypical = 0;
  for (Index i = 0; i < table.samples(); ++i) {
    if (std::isnan(table.typicality_of(i))) continue;
    ++scored[table.best(i)];
    ++all_scored;
    if (!table.is_atypical(i)) continue;
    ++atypical[table.best(i)];
    ++all_atypical;
  }
  if (all_scored < table.samples()) {
    record.console.note(fmt::format(
        "There is no typicality for {}{}: their model was saved by an earlier release, or has no "
        "genes that describe their class.",
        counted(table.samples() - all_scored, "sample"), whose));
  }
  if (all_scored == 0) return;
  Indices calls = where(table.classes, [&](Index c) { return atypical[c] > 0; });
  std::ranges::stable_sort(calls, {}, [&](Index c) { return -atypical[c]; });
  Json& json = entry.details["atypical"] = {{"samples", all_atypical}, {"calls", Json::object()}};
  Names parts;
  for (const Index c : calls) {
    json["calls"][cohort.outcome.classes[c]] = atypical[c];
    parts.push_back(
        fmt::format("{} ({} of {})", cohort.outcome.classes[c], atypical[c], scored[c]));
  }
  record.console.note(fmt::format(
      "{} of {}{} {} atypical of {} likeliest class{}.", all_atypical,
      counted(all_scored, "sample"), whose, all_atypical == 1 ? "is" : "are",
      all_atypical == 1 ? "its" : "their", parts.empty() ? "" : ": " + list_names(parts, 10)));
}

}  // namespace cosift
