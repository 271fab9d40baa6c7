#include "engine/study/reliability.h"

#include <algorithm>
#include <utility>

#include "engine/base/algebra.h"
#include "engine/evaluate/horizons.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/evaluate/score_regression.h"
#include "engine/evaluate/survival.h"

namespace cosift {
namespace {

std::vector<double> column_of(const PredictionTable& table, Index column) {
  std::vector<double> values(table.samples());
  for (Index i = 0; i < table.samples(); ++i) values[i] = table.of(i)[column];
  return values;
}

Scores scores_at(const Forecast& forecast, const Outcome& truth,
                 const std::vector<double>& horizons) {
  Scores scores = calibration_scores(*forecast.predictions, truth, forecast.fold_of);
  // A stratum's baseline rests on few events, and differs between folds by what each held out.
  Outcome compared = truth;
  if (!truth.strata.empty()) compared.strata = comparable_sets(truth, forecast.fold_of);
  for (Index h = 0; h < std::ssize(horizons); ++h) {
    scores = joined(std::move(scores),
                    horizon_scores(column_of(forecast.survival, h), compared, horizons[h]));
  }
  return scores;
}

// Those whose names begin with `prefix`, with `replacement` in its place.
Scores renamed(const Scores& scores, const std::string& prefix, const std::string& replacement) {
  Scores some;
  for (const auto& [name, influence] : scores.influence) {
    if (!name.starts_with(prefix)) continue;
    some.metrics[replacement + name.substr(prefix.size())] = scores.metrics.at(name);
    some.influence[replacement + name.substr(prefix.size())] = influence;
  }
  return some;
}

void add_bins(std::vector<SurvivalBin>& bins, const std::vector<double>& survival,
              const Outcome& truth, double horizon) {
  const int count = static_cast<int>(std::clamp<Index>(truth.size() / 50, 3, 10));
  const std::string suffix = horizon_suffix(horizon);
  for (const Indices& members : members_of(risk_groups(survival, count))) {
    const Outcome own = truth.subset(members);
    const Scores scores = horizon_scores(pick(survival, members), own, horizon);
    if (scores.metrics.empty()) continue;
    // With no event there is no variance to go by, and each sample is one trial.
    const Intervals intervals = intervals_of(scores, own.groups, own.size());
    bins.push_back({horizon, scores.metrics.at("expected" + suffix),
                    intervals.at("observed" + suffix), own.size()});
  }
  std::ranges::stable_sort(
      bins, {}, [](const SurvivalBin& bin) { return std::pair(bin.horizon, bin.predicted); });
}

void add_benefits(std::vector<NetBenefit>& benefits, const Array& risks, const Outcome& truth,
                  double horizon) {
  constexpr int steps = 50;
  const auto benefit_of = [&](const Indices& treated, double threshold) {
    if (treated.empty()) return 0.0;
    const double cases =
        truth.kind == OutcomeKind::survival
            ? 1 - observed_survival(truth.subset(treated), horizon)
            : real(std::ranges::count(pick(truth.labels, treated), truth.positive)) /
                  real(treated.size());
    return real(treated.size()) / real(truth.size()) * (cases - threshold) / (1 - threshold);
  };
  const double prevalence = benefit_of(sequence(truth.size()), 0);
  for (int step = 1; step < steps; ++step) {
    const double threshold = real(step) / steps;
    benefits.push_back(
        {horizon, threshold,
         benefit_of(where(risks.size(), [&](Index i) { return risks[i] >= threshold; }), threshold),
         (prevalence - threshold) / (1 - threshold)});
  }
}

// The samples of each study; or of each given fold, if those are few and large.
std::vector<std::pair<std::string, Indices>> studies_of(const Cohort& cohort) {
  constexpr Index most_folds = 20;
  constexpr Index least_mean_size = 15;
  std::vector<std::pair<std::string, Indices>> studies;
  const std::vector<int>& own = cohort.outcome.studies;
  const Index folds = std::ssize(cohort.fold_names);
  if (own.empty() && (folds > most_folds || folds * least_mean_size > cohort.samples))
    return studies;
  for (const Indices& members : members_of(own.empty() ? cohort.folds : own)) {
    studies.emplace_back(own.empty() ? cohort.fold_names[cohort.folds[members[0]]]
                                     : cohort.study_name(own[members[0]]),
                         members);
  }
  std::ranges::sort(studies);
  if (studies.size() < 2) studies.clear();
  return studies;
}

}  // namespace

Reliability Reliability::of(std::span<const Forecast> repeats, const Outcome& truth,
                            const std::vector<double>& horizons) {
  std::vector<Scores> by_repeat;
  for (const Forecast& repeat : repeats) by_repeat.push_back(scores_at(repeat, truth, horizons));
  const Scores scores = mean_scores(by_repeat);
  Reliability found{scores.metrics, intervals_of(scores, truth.groups, truth.event_count()),
                    paired_differences(renamed(scores, "observed", ""),
                                       renamed(scores, "expected", ""), truth.groups),
                    joined(renamed(scores, "brier", "brier"), renamed(scores, "auc", "auc"))};
  const Forecast& first = repeats.front();
  const std::vector<double> linear = linear_scores(*first.predictions, truth.positive);
  const Array values = to_vector(linear);
  found.spread = std::sqrt((values - values.mean()).square().mean());
  if (truth.class_count() == 2) add_benefits(found.benefits, 1 / (1 + (-values).exp()), truth, NAN);
  for (Index h = 0; h < std::ssize(horizons); ++h) {
    if (!scores.metrics.contains("observed" + horizon_suffix(horizons[h]))) continue;
    const std::vector<double> survival = column_of(first.survival, h);
    add_bins(found.bins, survival, truth, horizons[h]);
    add_benefits(found.benefits, 1 - to_vector(survival).array(), truth, horizons[h]);
  }
  // The test takes the samples as independent.
  if (truth.kind == OutcomeKind::survival && by_repeat[0].metrics.contains("calibration_slope") &&
      distinct(truth.groups).size() == truth.groups.size())
    found.proportional_hazards_p = cosift::proportional_hazards_p(
        linear, by_repeat[0].metrics.at("calibration_slope"), truth, first.fold_of);
  return found;
}

ByStudy ByStudy::of(std::span<const Forecast> repeats, const Cohort& cohort) {
  const OutcomeKind kind = cohort.outcome.kind;
  const std::string metric = metrics_for(kind)[0];
  ByStudy found;
  for (const auto& [name, members] : studies_of(cohort)) {
    const Outcome truth = cohort.outcome.subset(members);
    std::vector<Scores> by_repeat;
    for (const Forecast& repeat : repeats) {
      const PredictionTable own = rows_of(*repeat.predictions, members);
      std::vector<int> fold_of;
      for (const Index i : members)
        fold_of.push_back(repeat.fold_of.empty() ? 0 : repeat.fold_of[i]);
      by_repeat.push_back(
          joined(scores_of(own, truth, fold_of), calibration_scores(own, truth, fold_of)));
    }
    const Scores scores = mean_scores(by_repeat);
    const Intervals intervals = intervals_of(scores, truth.groups, truth.event_count());
    found.studies.push_back(
        {name, truth.size(),
         truth.class_count() == 2 ? std::ranges::count(truth.labels, truth.positive)
                                  : truth.event_count(),
         scores.metrics,
         intervals.contains(metric) ? intervals.at(metric) : Interval{NAN, NAN, NAN}});
  }
  found.pooled =
      PooledEstimate::of(each(found.studies, &StudyScores::main), kind != OutcomeKind::continuous);
  return found;
}

}  // namespace cosift
