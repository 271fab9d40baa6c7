#include "engine/study/validation.h"

namespace cosift {

Validation Validation::of(std::span<const Repeat> repeats, const CvSummary& summary,
                          const Cohort& cohort, const std::vector<double>& horizons) {
  std::vector<OutOfFold> predicted;
  for (const Repeat& repeat : repeats) {
    OutOfFold found{repeat.fold_of,
                    repeat.out_of_fold(),
                    summary.by_repeat[predicted.size()],
                    {static_cast<int>(horizons.size()), {}}};
    for (Index i = 0; i < cohort.samples; ++i)
      add_survival(found.survival, repeat.folds[repeat.fold_of[i]].fit.model,
                   found.predictions.values[i], horizons);
    predicted.push_back(std::move(found));
  }
  Assessment assessment = Assessment::of(summary.scores, summary.confusion, cohort,
                                         predicted[0].predictions, predicted[0].fold_of);
  std::vector<const PredictionTable*> tables;
  for (const OutOfFold& repeat : predicted) tables.push_back(&repeat.predictions);
  if (tables.size() > 1) assessment.by_class = rates_by_class(tables, cohort);
  return {std::move(assessment), std::move(predicted), summary.features, summary.converged,
          summary.leaders};
}

}  // namespace cosift
