#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/cohort/training_set.h"

namespace cosift {

constexpr Index inner_folds = 5;
/// Only as many folds are run as it takes to hold out a fifth of this,
constexpr Index ample_samples = 5000;
/// and so many groups.
constexpr Index ample_groups = 10;
/// From here on, with three classes or more, the rungs that only rank are fitted on a sample.
constexpr Index very_many_samples = 50'000;

/// The size of that sample, about.
inline Index ranking_sample_size(Index samples) {
  return std::max<Index>(10'000, samples / 10);
}

/// Collective. The inner folds that `ladder` runs.
std::vector<Split> folds_to_run(const TrainingSet& training);

/// Collective. A stratified part of the only fold's training rows; or none, unless there are very
/// many and they have every class.
std::optional<TrainingSet> ranking_sample(const TrainingSet& training,
                                          const std::vector<Split>& splits);

/// Collective. At most about `most` of some rising rows, drawn within each class or kind of time;
/// and more of a kind that would get fewer than `least`.
Indices stratified_part(const TrainingSet& training, const Indices& rows, Index most,
                        Index least = 0);

/// The positions that any of the splits holds out, rising.
Indices held_out_rows(const std::vector<Split>& splits);

}  // namespace cosift
