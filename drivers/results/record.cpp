#include "drivers/results/record.h"

#include "drivers/run/input.h"

namespace cosift {

Table& Record::table(const std::string& name, const Names& header) {
  return tables.try_emplace(name, header).first->second;
}

Table& Record::chosen_genes(const std::string& method) {
  table("methods", {"method"}).add(method);
  return table("chosen", {"method", "class", "feature", "weight"});
}

void Record::describe_data(const Cohort& cohort, Index features) {
  described = &cohort;
  genes_read = features;
  summary.details["samples"] = cohort.samples;
  summary.details["features"] = features;
  if (cohort.outcome.kind != OutcomeKind::classes) {
    summary.details["outcome"] = outcome_name(cohort.outcome.kind);
    if (cohort.outcome.kind == OutcomeKind::survival && cohort.outcome.size() > 0)
      summary.details["events"] = cohort.outcome.event_count();
    return;
  }
  if (!cohort.outcome.classes.empty())
    summary.details["outcome"] = outcome_name(cohort.outcome.kind);
  summary.details["classes"] = class_sizes_json({cohort.outcome.classes, cohort.outcome.labels});
  for (int c = 0; c < std::ssize(cohort.outcome.classes); ++c)
    table("class_names", {"class", "positive"})
        .add(cohort.outcome.classes[c],
             cohort.outcome.classes.size() == 2 && c == cohort.outcome.positive);
  if (cohort.outcome.classes.size() == 2)
    summary.details["positive"] = cohort.outcome.classes[cohort.outcome.positive];
}

void Record::describe_transform(Transform settled, double total) {
  transform = settled;
  target_total = total;
  summary.details["transform"] = name_of(settled);
  if (scales_samples(settled)) summary.details["target_total"] = total;
}

void Record::note_threshold(ResultEntry& entry, double threshold) {
  entry.details["threshold"] = threshold;
  const std::string sentence =
      fmt::format("The positive class was called from a probability of {:.4g}.", threshold);
  if (std::ranges::count(choices, sentence) == 0) choices.push_back(sentence);
}

void Record::conclude(const std::string& sentence) {
  const std::string text = console.respelled(sentence);
  summary.conclusion += (summary.conclusion.empty() ? "" : " ") + text;
  console.say(text);
}

ResultEntry entry_for(const Setting& setting, bool converged, const Metrics& metrics) {
  return {setting.method->name, Fields::of(setting.params), converged, metrics};
}

void add_figures(ResultEntry& entry, const Metrics& figures) {
  for (const auto& [name, value] : figures) {
    const bool is_count = std::abs(value) < 1e15 && value == std::round(value);
    entry.details[name] = is_count ? Json(std::lround(value)) : Json(value);
  }
}

}  // namespace cosift
