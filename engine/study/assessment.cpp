#include "engine/study/assessment.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/evaluate/calls.h"

namespace cosift {
namespace {

// Of the samples that have an outcome.
std::vector<int> groups_of(const Cohort& cohort) {
  return cohort.outcome.subset(cohort.outcome.known()).groups;
}

constexpr int risk_group_count = 3;

RiskGroups thirds(const std::vector<double>& risks, const Outcome& truth,
                  std::span<const int> fold_of) {
  const std::vector<int> group_of = risk_groups(risks, risk_group_count, fold_of);
  RiskGroups groups{{}, fold_of.empty() ? log_rank_of_thirds(risks, truth, {}) : std::nullopt};
  for (int group = 0; group < risk_group_count; ++group) {
    const Outcome members =
        truth.subset(where(std::ssize(risks), [&](Index i) { return group_of[i] == group; }));
    groups.curves.push_back(kaplan_meier(members.times, members.events));
  }
  return groups;
}

}  // namespace

std::optional<double> log_rank_of_thirds(const std::vector<double>& risks, const Outcome& truth,
                                         std::span<const int> fold_of) {
  Indices counted = truth.groups.empty() ? sequence(truth.size()) : Indices();
  for (const Indices& group : members_of(truth.groups)) counted.push_back(group[0]);
  return log_rank_p(pick(truth.times, counted), pick(truth.events, counted),
                    pick(risk_groups(risks, risk_group_count, fold_of), counted));
}

Assessment Assessment::of(const Scores& scores, std::vector<Indices> confusion,
                          const Cohort& cohort, const PredictionTable& predictions,
                          std::span<const int> fold_of) {
  Assessment assessment{scores.metrics,
                        intervals_of(scores, groups_of(cohort), cohort.outcome.event_count()),
                        std::move(confusion)};
  if (cohort.outcome.kind == OutcomeKind::survival)
    assessment.risk_groups =
        thirds(predictions.values, cohort.outcome.subset(cohort.outcome.known()), fold_of);
  assessment.by_class = rates_by_class({&predictions}, cohort);
  return assessment;
}

std::vector<Intervals> rates_by_class(const std::vector<const PredictionTable*>& repeats,
                                      const Cohort& cohort) {
  if (cohort.outcome.classes.size() <= 2) return {};
  const std::vector<int> labels = pick(cohort.outcome.labels, cohort.outcome.known());
  const std::vector<int> groups = groups_of(cohort);
  std::vector<std::vector<int>> called;
  for (const PredictionTable* table : repeats) called.push_back(calls_of(*table));
  std::vector<Intervals> by_class;
  for (int c = 0; c < std::ssize(cohort.outcome.classes); ++c) {
    std::vector<Scores> scores(called.size());
    for (std::size_t r = 0; r < called.size(); ++r) add_rates(scores[r], called[r], labels, c);
    by_class.push_back(intervals_of(mean_scores(scores), groups));
  }
  return by_class;
}

void check_horizons(const std::vector<double>& horizons, OutcomeKind outcome) {
  if (!horizons.empty() && outcome != OutcomeKind::survival)
    throw input_error("⟦horizon⟧ is for a survival model. Leave it out.");
  for (const double time : horizons) {
    if (!(time >= 0)) throw input_error("⟦horizon⟧ takes times of 0 or more, not {}.", time);
    if (std::ranges::count(horizons, time) > 1)
      throw input_error("⟦horizon⟧ lists {} twice. List each time once.", time);
  }
}

void add_survival(PredictionTable& table, const LinearModel& model, double risk,
                  const std::vector<double>& horizons) {
  for (const double time : horizons) table.values.push_back(model.baseline.survival(time, risk));
}

Names late_horizons(const std::vector<double>& horizons, double last_event) {
  Names warnings;
  for (const double time : horizons) {
    if (time <= last_event) continue;
    warnings.push_back(fmt::format(
        "the horizon {} is after the last event in training, at {:g}, so its probabilities are "
        "those of that time. Check that ⟦horizon⟧ is in the unit of the times.",
        time, last_event));
  }
  return warnings;
}

}  // namespace cosift
