#pragma once

#include <functional>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/cohort/training_set.h"

namespace cosift {

/// Fewer groups than this cannot show how much groups differ, so they give no interval.
constexpr Index least_groups = 5;

/// The groups of a set whose samples are spread over the ranks, in order of their first samples.
class SampleGroups {
 public:
  /// Collective. There are none unless the set has some.
  explicit SampleGroups(const TrainingSet& training);

  Index count() const { return sizes_.size(); }
  /// Whether any has several samples.
  bool repeat() const { return (sizes_ > 1).any(); }
  const Array& sizes() const { return sizes_; }
  /// The group of each of this rank's samples.
  const Indices& of_samples() const { return of_samples_; }
  /// This rank's samples of a group.
  Samples members(Index group) const { return samples_.subset(members_[group]); }

  /// Collective. A row for each group, from a row for each of this rank's samples.
  Matrix totals(const Matrix& values) const;
  /// Collective. The values less their group's mean.
  Matrix centred(const Matrix& values) const;

  /// Collective. Gives each group's X'C in turn, with a row for each column of the input.
  void for_each_product(const Matrix& coefficients,
                        const std::function<void(Index group, const Matrix&)>& visit) const;

 private:
  Samples samples_;
  Array sizes_;
  Indices of_samples_;
  std::vector<Indices> members_;
};

/// Collective. A set with one sample for each group, and no groups. It is the mean of the group's
/// samples; or the first of them if most groups have only one, where means would copy the whole
/// matrix for little gain. A group of several classes stands for the one of which it has the
/// largest share, and likewise for events.
TrainingSet one_sample_a_group(const TrainingSet& training, const SampleGroups& groups);

}  // namespace cosift
