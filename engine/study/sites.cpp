#include "engine/study/sites.h"

#include <algorithm>

#include "engine/base/error.h"

namespace cosift {

Names review_sites(const Cohort& cohort) {
  const Outcome& outcome = cohort.outcome;
  if (!outcome.strata.empty() && outcome.kind != OutcomeKind::survival)
    throw input_error("⟦strata⟧ is for survival. For another outcome, use ⟦covariates⟧.");
  Names of_one_class;
  for (const Indices& members : members_of(outcome.studies)) {
    const std::string name = cohort.study_name(outcome.studies[members[0]]);
    if (std::ssize(members) < least_in_a_study) {
      throw input_error(
          "the study '{}' has {}, and needs {} to be standardised. Merge it with another in "
          "⟦study-column⟧, or leave it out.",
          name, counted(std::ssize(members), "sample"), least_in_a_study);
    }
    if (distinct(outcome.subset(members).labels).size() == 1) of_one_class.push_back(name);
  }
  Names warnings;
  if (!of_one_class.empty()) {
    warnings.push_back(fmt::format(
        "some studies have only one class, whose signal ⟦study-column⟧ takes for the study's and "
        "removes: {}. Leave them out.",
        list_names(of_one_class, 5)));
  }
  Names eventless;
  for (const Indices& members : members_of(outcome.strata)) {
    if (outcome.subset(members).event_count() == 0)
      eventless.push_back(cohort.stratum_name(outcome.strata[members[0]]));
  }
  if (!eventless.empty()) {
    warnings.push_back(fmt::format(
        "some strata have no event, so their samples teach nothing, and their predicted survival "
        "is 1: {}. Merge them with others.",
        list_names(eventless, 5)));
  }
  return warnings;
}

void check_studies_in(const std::vector<int>& fold_of, const Cohort& cohort) {
  constexpr Index least_left = 3;
  for (const Indices& members : members_of(cohort.outcome.studies)) {
    for (const Indices& held_out : members_of(pick(fold_of, members))) {
      const Index left = std::ssize(members) - std::ssize(held_out);
      if (left == 0 || left >= least_left) continue;
      throw input_error(
          "one fold leaves only {} of the study '{}' for training, too few to standardise it. Use "
          "⟦folds=study⟧, or folds that spread each study.",
          counted(left, "sample"), cohort.study_name(cohort.outcome.studies[members[0]]));
    }
  }
}

Names notes_on_held_out_studies(const Cohort& cohort) {
  const Outcome& outcome = cohort.outcome;
  const std::vector<int>& together = cohort.folds.empty() ? outcome.groups : cohort.folds;
  if (together.empty() ||
      std::ranges::none_of(members_of(outcome.studies), [&](const Indices& members) {
        return distinct(pick(together, members)).size() == 1;
      }))
    return {};
  return {
      "A study that is held out whole is standardised by its own expression values, as a new one "
      "would be. Its outcomes are not used, so it gets the baseline of the others."};
}

std::map<int, double> last_events(const Outcome& outcome) {
  std::map<int, double> last;
  for (std::size_t i = 0; i < outcome.strata.size() && i < outcome.events.size(); ++i) {
    double& time = last[outcome.strata[i]];
    if (outcome.events[i] == 1) time = std::max(time, outcome.times[i]);
  }
  return last;
}

std::map<int, double> last_events(const LinearModel& model) {
  std::map<int, double> last;
  for (const auto& [stratum, own] : model.by_stratum)
    last[stratum] = own.times.empty() ? 0 : own.times.back();
  return last;
}

Names late_in_strata(const std::vector<double>& horizons, const std::map<int, double>& last,
                     const Cohort& cohort) {
  Names warnings;
  const std::vector<int> strata = distinct(cohort.outcome.strata);
  for (const double time : horizons) {
    if (std::ranges::all_of(last, [&](const auto& own) { return own.second < time; })) continue;
    Names late;
    for (const int stratum : strata) {
      if (last.contains(stratum) && last.at(stratum) < time)
        late.push_back(cohort.stratum_name(stratum));
    }
    if (late.empty()) continue;
    warnings.push_back(fmt::format(
        "some strata had no event in training as late as the horizon {}, so their survival may be "
        "too high: {}.",
        time, list_names(late, 5)));
  }
  return warnings;
}

}  // namespace cosift
