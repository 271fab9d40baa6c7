#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/text.h"
#include "engine/evaluate/metrics.h"
#include "engine/models/training_set.h"

namespace cosift {

/// What became of some samples, as a TrainingSet has it.
struct Truth {
  Outcome outcome = Outcome::classes;
  int positive = 1;
  std::vector<int> labels = {};
  std::vector<double> values = {};  ///< Empty for classes.

  /// Collective. On the root, that of the samples at some positions of each rank's list.
  static Truth gathered(const TrainingSet& data, const Indices& positions);

  Truth subset(const Indices& samples) const;
  /// With no link left to the data, in a different way for each `number`. A time keeps its event.
  Truth shuffled(std::span<const int> groups, std::uint64_t seed, Index number) const;
};

/// The metrics of the outcome's kind. `fold_of` says which model made each prediction, if there are
/// several: their risks share no baseline.
Scores scores_of(const ClassTable& predictions, const Truth& truth,
                 std::span<const int> fold_of = {});

/// The names of those metrics, the main one first.
Names metrics_for(Outcome outcome);

}  // namespace cosift
