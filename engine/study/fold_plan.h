#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/study/study.h"

namespace cosift {

constexpr IntegerRange fold_counts{2, 1'000'000};
constexpr IntegerRange repeat_counts{1, 10'000};

/// How samples are held out, unless the cohort has its own folds.
struct FoldSpec {
  Index count = 10;
  bool leave_one_out = false;  ///< A fold for each sample or group, whatever the count.
  Index repeats = 1;
};

/// The folds of a cross-validation. They depend on the seed, the labels and the groups alone.
class FoldPlan {
 public:
  /// For the rank that has the cohort. Refuses folds that it cannot fill.
  FoldPlan(const FoldSpec& spec, const Cohort& cohort, std::uint64_t seed, Names& warnings);
  /// Collective. For a spec that has passed those checks.
  FoldPlan(const FoldSpec& spec, const Study& study, std::uint64_t seed);

  int folds() const { return folds_; }
  Index repeats() const { return repeats_; }
  /// Over all repeats.
  Index fits() const { return repeats_ * folds_; }
  /// "repeat1-fold3", for a number below `fits`.
  std::string name_of(Index fit) const;

  /// Collective within a team. This rank's part of the samples of one of the fits.
  Split split(const Samples& samples, Index fit) const;

  /// Collective within a team. The mean metrics over the repeats with shuffled outcomes, and for
  /// survival the first one's `log_rank`.
  Metrics run_permutation(const TrainingSet& data, Index number, const Setting& setting,
                          const Recipe& recipe, const Control& control) const;

  /// On the root: the repeats, from the outcomes of all fits in order.
  std::vector<Repeat> collect(std::vector<FoldResult> outcomes) const;

 private:
  std::vector<int> folds_of(const Outcome& outcome, Index repeat) const;
  void check_given_folds(Names& warnings) const;

  const Cohort& cohort_;
  int folds_;
  Index repeats_;
  std::uint64_t seed_;
  // The repeat that was split last. Its fits come one after another, and share one deal.
  mutable Index dealt_repeat_ = -1;
  mutable std::vector<int> dealt_;
};

/// What the intervals take as independent, where a user may expect otherwise.
Names notes_on_intervals(const Cohort& cohort);

}  // namespace cosift
