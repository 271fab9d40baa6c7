#include "engine/study/finished_folds.h"

#include <algorithm>
#include <utility>

namespace cosift {
namespace {

// The steps that give the same survival at those times.
BaselineHazard steps_at(const BaselineHazard& baseline, const std::vector<double>& horizons) {
  Indices steps;
  for (const double time : horizons) {
    const Index passed = std::ranges::upper_bound(baseline.times, time) - baseline.times.begin();
    if (passed > 0) steps.push_back(passed - 1);
  }
  steps = distinct(steps);
  return {pick(baseline.times, steps), pick(baseline.cumulative, steps)};
}

}  // namespace

FinishedFolds::FinishedFolds(Index leaders, std::vector<double> horizons)
    : leaders_(leaders), horizons_(std::move(horizons)) {}

void FinishedFolds::add(const FoldResult& fold) {
  const auto& [model, converged, order, figures, tables, not_found] = fold.fit;
  tally_.add(model);
  LinearModel bare{
      model.classes, {}, model.link, steps_at(model.baseline, horizons_), model.calling};
  for (const LinearPredictor& part : model.parts) bare.parts.push_back(part.at_means());
  for (const auto& [stratum, own] : model.by_stratum)
    bare.by_stratum[stratum] = steps_at(own, horizons_);
  const Indices leading(order.begin(), order.begin() + std::min(leaders_, std::ssize(order)));
  folds_.push_back({{std::move(bare), converged, leading, figures, {}, not_found},
                    fold.held_out,
                    fold.panel_hits});
}

FinishedFolds::Summed FinishedFolds::sum_up(const FoldPlan& plan, const Cohort& cohort) {
  std::vector<Repeat> repeats = plan.collect(std::exchange(folds_, {}));
  CvSummary summary = summarise(repeats, std::exchange(tally_, {}), cohort.outcome, cohort.genes);
  return {std::move(repeats), std::move(summary)};
}

}  // namespace cosift
