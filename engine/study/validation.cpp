#include "engine/study/validation.h"

#include "engine/evaluate/horizons.h"

namespace cosift {

Validation Validation::of(std::span<const Repeat> repeats, const CvSummary& summary,
                          const Cohort& cohort, const std::vector<double>& horizons) {
  const Outcome& truth = cohort.outcome;
  const std::vector<double> scored = scored_horizons(horizons, truth);
  std::vector<OutOfFold> predicted;
  predicted.reserve(repeats.size());  // The forecasts point into it.
  std::vector<Forecast> forecasts;
  for (const Repeat& repeat : repeats) {
    OutOfFold& found = predicted.emplace_back(OutOfFold{
        repeat.fold_of, repeat.out_of_fold(), summary.by_repeat[predicted.size()], {0, {}}});
    if (truth.kind == OutcomeKind::survival)
      found.predictions.calls = risk_groups_of(found.predictions, repeat.fold_of);
    PredictionTable survival{static_cast<int>(scored.size()), {}};
    for (Index i = 0; i < cohort.samples; ++i)
      add_survival(survival, repeat.folds[repeat.fold_of[i]].fit.model, found.predictions.values[i],
                   truth, i, scored);
    if (!horizons.empty()) found.survival = survival;
    forecasts.push_back({&found.predictions, std::move(survival), repeat.fold_of});
  }
  Assessment assessment =
      Assessment::of(summary.scores, summary.confusion, cohort, forecasts, scored);
  assessment.add_effects(forecasts[0], cohort, [&](Index i) -> const LinearPredictor& {
    return repeats[0].folds[repeats[0].fold_of[i]].fit.model.parts[0];
  });
  return {std::move(assessment), std::move(predicted), summary.features, summary.converged,
          summary.leaders};
}

}  // namespace cosift
