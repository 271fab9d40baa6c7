#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cohort/outcome.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// Covariates as numbers: each column has a value for each of this rank's samples.
using Covariates = std::vector<std::vector<double>>;

/// In the place of a reference level, for a covariate that is a number.
constexpr Index no_reference = -1;

/// Samples with their outcomes: all that a method may learn from.
struct TrainingSet {
  Samples samples;
  Outcome outcome;  ///< Of this rank's samples.
  Covariates covariates = {};
  std::uint64_t seed = 1;
  /// Whether its fit is shown to a user, and so is worth a method's own tables. A subset's is not.
  bool is_described = false;
  /// For each covariate that marks a level, the one that it is compared with. May be empty.
  Indices references = {};
  bool has_offset =
      false;  ///< Whether the last covariate, if any is left, has a fixed weight of 1.
  /// For each column, the factor on its penalty; or empty, if all are 1.
  std::vector<double> penalty_factors = {};

  /// That covariate; empty if there is none.
  std::vector<double> offsets() const {
    return has_offset && !covariates.empty() ? covariates.back() : std::vector<double>();
  }
  /// The factors of some columns.
  std::vector<double> penalty_factors_of(const Indices& columns) const {
    return penalty_factors.empty() ? std::vector(columns.size(), 1.0)
                                   : pick(penalty_factors, columns);
  }

  /// The samples at some positions of this rank's list.
  TrainingSet subset(std::span<const Index> positions) const;
  TrainingSet with_features(Indices columns) const;
  /// With the reference levels at zero, so that the other levels' weights are contrasts.
  TrainingSet without_references() const;
};

/// This rank's positions outside and inside a fold.
struct Split {
  Indices training;
  Indices held_out;

  static Split of(std::span<const int> fold_of, int fold);
};

/// Collective. Stratified folds within a training set: `most`, or as many as it has samples or
/// groups. A set that is all one group is split by its samples.
std::vector<Split> inner_splits(const TrainingSet& training, Index most);

}  // namespace cosift
