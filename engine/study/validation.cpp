#include "engine/study/validation.h"

namespace cosift {

Validation Validation::of(std::span<const Repeat> repeats, const CvSummary& summary,
                          const Cohort& cohort) {
  Validation validation{Assessment::of(summary.scores, summary.confusion, cohort),
                        {},
                        summary.features,
                        summary.converged};
  for (std::size_t r = 0; r < repeats.size(); ++r)
    validation.repeats.push_back(
        {repeats[r].fold_of, repeats[r].out_of_fold(), summary.by_repeat[r]});
  return validation;
}

CvSummary summarise(std::span<const Repeat> repeats, const Cohort& cohort) {
  return summarise(repeats, cohort.labels, cohort.positive, cohort.genes);
}

}  // namespace cosift
