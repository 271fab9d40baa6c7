#include "engine/cohort/training_set.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/folds.h"
#include "engine/matrix/partition.h"

namespace cosift {

TrainingSet TrainingSet::subset(std::span<const Index> positions) const {
  TrainingSet part{.samples = samples.subset(positions),
                   .outcome = outcome.subset(positions),
                   .seed = seed,
                   .references = references,
                   .has_offset = has_offset,
                   .penalty_factors = penalty_factors};
  for (const auto& column : covariates) part.covariates.push_back(pick(column, positions));
  return part;
}

TrainingSet TrainingSet::with_features(Indices columns) const {
  TrainingSet narrowed = *this;
  narrowed.samples = samples.with_features(std::move(columns));
  return narrowed;
}

TrainingSet TrainingSet::without_references() const {
  TrainingSet contrasted = *this;
  for (Index c = 0; c < std::ssize(references); ++c) {
    if (references[c] == c) std::ranges::fill(contrasted.covariates[c], 0);
  }
  return contrasted;
}

Split Split::of(std::span<const int> fold_of, int fold) {
  return {where(std::ssize(fold_of), [&](Index i) { return fold_of[i] != fold; }),
          where(std::ssize(fold_of), [&](Index i) { return fold_of[i] == fold; })};
}

std::vector<Split> inner_splits(const TrainingSet& training, Index most) {
  const Communicator& comm = training.samples.comm;
  Outcome all = training.outcome.gathered(comm);
  // So it is when one of two donors is held out. The outer estimate is fair all the same.
  if (members_of(all.groups).size() == 1) all.groups.clear();
  const auto folds = comm.from_root(static_cast<int>(
      std::min(most, all.groups.empty() ? all.size() : std::ssize(members_of(all.groups)))));
  if (folds < 2) {
    throw input_error(
        "a training set has only one sample, too few for an inner cross-validation. Use more "
        "folds.");
  }
  const std::vector<int> fold_of = comm.scatter(
      stratified_folds(all.sampling_strata(), folds, training.seed, 0, all.groups, all.sites()),
      training.samples.local_count());
  std::vector<Split> splits;
  for (int fold = 0; fold < folds; ++fold) splits.push_back(Split::of(fold_of, fold));
  return splits;
}

}  // namespace cosift
