#pragma once

#include <vector>

#include "engine/study/fold_plan.h"

namespace cosift {

/// The folds of one cross-validation as they come in, in the plan's order. A model can have a term
/// for every gene and class, so each is tallied, and kept without those.
class FinishedFolds {
 public:
  /// Of each model it keeps the `leaders` best features, and the baseline hazard at the horizons.
  explicit FinishedFolds(Index leaders = 0, std::vector<double> horizons = {});

  void add(const FoldResult& fold);

  struct Summed {
    std::vector<Repeat> repeats;
    CvSummary summary;
  };
  /// Once all have come. It is then empty again.
  Summed sum_up(const FoldPlan& plan, const Cohort& cohort);

 private:
  Index leaders_;
  std::vector<double> horizons_;
  FeatureTally tally_;
  std::vector<FoldResult> folds_;
};

}  // namespace cosift
