#include "engine/evaluate/folds.h"

#include <algorithm>
#include <map>

#include "engine/base/random.h"

namespace cosift {

std::vector<int> stratified_folds(std::span<const int> labels, int folds, std::uint64_t seed,
                                  Index repeat) {
  std::map<int, Index> first_sample;
  for (Index i = 0; i < std::ssize(labels); ++i) first_sample.try_emplace(labels[i], i);

  // Shuffle, gather each class together, and deal the samples out like cards.
  Indices order = RandomTable(seed, Stream::folds).permutation(std::ssize(labels), repeat);
  std::ranges::stable_sort(order, {}, [&](Index i) { return first_sample.at(labels[i]); });
  std::vector<int> fold_of(labels.size());
  for (Index turn = 0; turn < std::ssize(order); ++turn) {
    fold_of[order[turn]] = static_cast<int>(turn % folds);
  }
  return fold_of;
}

}  // namespace cosift
