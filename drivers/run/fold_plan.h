#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "drivers/run/cohort.h"
#include "engine/evaluate/cross_validation.h"
#include "io/output/checkpoints.h"

namespace cosift {

/// The folds of a cross-validation. They depend on the seed, the labels and the groups alone.
class FoldPlan {
 public:
  /// Collective. Refuses folds that the cohort cannot fill.
  FoldPlan(const Context& context, const Cohort& cohort);

  int folds() const { return folds_; }
  Index repeats() const { return repeats_; }
  /// Each sample's fold, for these labels. Needs a team's root.
  std::vector<int> folds_of(const std::vector<int>& labels, Index repeat) const;
  std::string fold_name(int fold) const;

  /// Collective within the team. This rank's part of a fold.
  Split split(const Samples& samples, Index repeat, int fold) const;

  /// Collective within the team. The mean metrics over the repeats with shuffled labels.
  Metrics run_permutation(const TrainingSet& data, Index number, const Setting& setting,
                          const Recipe& recipe, const Control& control) const;

  /// On the root: the repeats, from the results of their folds in order.
  std::vector<Repeat> collect(std::span<const TaskResult> results) const;

 private:
  void check(const Context& context) const;

  const Cohort& cohort_;
  int folds_ = 0;
  Index repeats_;
  std::uint64_t seed_;
};

}  // namespace cosift
