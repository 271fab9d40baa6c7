#include "engine/study/assessment.h"

#include <algorithm>
#include <utility>

#include "engine/base/algebra.h"
#include "engine/base/error.h"
#include "engine/evaluate/calls.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/evaluate/score_regression.h"

namespace cosift {
namespace {

constexpr int risk_group_count = 3;

RiskGroups curves_by_risk(const Forecast& forecast, const Outcome& truth) {
  const PredictionTable& risks = *forecast.predictions;
  const std::vector<int> group_of = risk_groups_of(risks, forecast.fold_of);
  RiskGroups groups{{},
                    forecast.fold_of.empty() ? log_rank_of_groups(risks, truth, {}) : std::nullopt};
  for (int group = 0; group < risk_group_count; ++group) {
    const Outcome members =
        truth.subset(where(truth.size(), [&](Index i) { return group_of[i] == group; }));
    groups.curves.push_back(kaplan_meier(members.times, members.events));
  }
  return groups;
}

// As means over the repeats.
std::vector<Intervals> rates_by_class(std::span<const Forecast> repeats, const Outcome& truth) {
  if (truth.classes.size() <= 2) return {};
  std::vector<std::vector<int>> called;
  for (const Forecast& repeat : repeats) called.push_back(calls_of(*repeat.predictions));
  std::vector<Intervals> by_class;
  for (int c = 0; c < std::ssize(truth.classes); ++c) {
    std::vector<Scores> scores(called.size());
    for (std::size_t r = 0; r < called.size(); ++r)
      add_rates(scores[r], called[r], truth.labels, c);
    by_class.push_back(intervals_of(mean_scores(scores), truth.groups));
  }
  return by_class;
}

}  // namespace

std::vector<int> risk_groups_of(const PredictionTable& risks, std::span<const int> fold_of) {
  return std::ssize(risks.calls) == risks.samples()
             ? risks.calls
             : risk_groups(risks.values, risk_group_count, fold_of);
}

std::optional<double> log_rank_of_groups(const PredictionTable& risks, const Outcome& truth,
                                         std::span<const int> fold_of) {
  Indices counted = truth.groups.empty() ? sequence(truth.size()) : Indices();
  for (const Indices& group : members_of(truth.groups)) counted.push_back(group[0]);
  return log_rank_p(pick(truth.times, counted), pick(truth.events, counted),
                    pick(risk_groups_of(risks, fold_of), counted));
}

Assessment Assessment::of(const Scores& scores, std::vector<Indices> confusion,
                          const Cohort& cohort, std::span<const Forecast> repeats,
                          const std::vector<double>& horizons) {
  const Outcome& truth = cohort.outcome;
  Assessment assessment{.metrics = scores.metrics,
                        .intervals = intervals_of(scores, truth.groups, truth.event_count()),
                        .confusion = std::move(confusion),
                        .by_class = rates_by_class(repeats, truth),
                        .reliability = Reliability::of(repeats, truth, horizons),
                        .by_study = ByStudy::of(repeats, cohort)};
  assessment.metrics.merge(Metrics(assessment.reliability.metrics));
  assessment.intervals.merge(Intervals(assessment.reliability.intervals));
  if (truth.kind == OutcomeKind::survival)
    assessment.risk_groups = curves_by_risk(repeats[0], truth);
  return assessment;
}

void Assessment::add_effects(const Forecast& forecast, const Cohort& cohort,
                             const std::function<const LinearPredictor&(Index)>& model_of) {
  // Without the main metric there is one class, one response, or no event to compare.
  if (!cohort.has_own_covariates() || cohort.outcome.class_count() > 2 ||
      !metrics.contains(metrics_for(cohort.outcome.kind)[0]))
    return;
  std::vector<double> scores = linear_scores(*forecast.predictions, cohort.outcome.positive);
  const double rounding = 1e-9 * to_vector(scores).cwiseAbs().maxCoeff();
  for (Index i = 0; i < cohort.samples; ++i) {
    const LinearPredictor& part = model_of(i);
    double rest = part.intercept;
    for (std::size_t c = 0; c < cohort.covariates.size(); ++c)
      rest += part.covariate_weights[c] * cohort.covariates[c][i];
    scores[i] -= part.calibration.slope * rest + part.calibration.offset;
    if (std::abs(scores[i]) < rounding) scores[i] = 0;
  }
  if (std::ranges::count(scores, 0.0) < cohort.samples)
    effects = effects_beside(std::move(scores), cohort, forecast.fold_of);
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
                  const Outcome& outcome, Index sample, const std::vector<double>& horizons) {
  const BaselineHazard& baseline =
      outcome.strata.empty() ? model.baseline : model.baseline_of(outcome.strata[sample]);
  for (const double time : horizons) table.values.push_back(baseline.survival(time, risk));
}

Names unscored_horizons(const std::vector<double>& horizons, const Outcome& outcome) {
  const std::vector<double> times = outcome.subset(outcome.known()).times;
  const double last = times.empty() ? INFINITY : std::ranges::max(times);
  Names warnings;
  for (const double time : horizons) {
    if (time < last) continue;
    warnings.push_back(
        fmt::format("no sample is followed beyond {:g}, so the probabilities at {} cannot be "
                    "scored. Give an earlier ⟦horizon⟧.",
                    last, time));
  }
  return warnings;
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
