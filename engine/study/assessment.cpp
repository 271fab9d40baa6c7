#include "engine/study/assessment.h"

#include <algorithm>
#include <utility>

namespace cosift {

Assessment Assessment::of(const Scores& scores, std::vector<Indices> confusion,
                          const Cohort& cohort) {
  Indices sizes = cohort.class_sizes();
  const Index of_positive = sizes.size() == 2 ? sizes[cohort.positive] : 0;
  std::erase(sizes, 0);
  const Index members = of_positive > 0 ? of_positive : std::ranges::min(sizes);
  const std::vector<int> groups =
      cohort.groups.empty() ? cohort.groups : pick(cohort.groups, cohort.known());
  return {scores.metrics, intervals_of(scores, groups, members), std::move(confusion)};
}

}  // namespace cosift
