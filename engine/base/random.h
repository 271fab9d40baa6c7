#pragma once

#include <cstdint>
#include <span>

#include "engine/base/index.h"

namespace cosift {

/// Each use of randomness has its own stream. Results depend on these values: never renumber.
enum class Stream : std::uint8_t {
  folds = 1,
  simulated_values = 2,
  simulated_weights = 3,
  simulated_signs = 4,
  simulated_labels = 5,
  simulated_factors = 6,
  simulated_centres = 7,
  solver_starts = 8,
  cluster_starts = 9,
  subsamples = 10,
  random_scores = 11,
  label_shuffles = 12,
  sketches = 13,
  simulated_times = 14,
  simulated_noise = 15,
  group_trades = 16,
};

/// A table of random numbers: each is a function of the seed, the stream, the row and the column,
/// so it does not matter which rank asks, or in what order.
class RandomTable {
 public:
  RandomTable(std::uint64_t seed, Stream stream) : seed_(seed), stream_(stream) {}

  /// In the open interval (0, 1).
  double uniform(Index row, Index column = 0) const;

  /// A whole number from 0 to `count` − 1.
  Index below(Index count, Index row, Index column = 0) const;

  /// Standard normal values for the first columns of a row.
  void normals(Index row, std::span<double> out) const;

  /// 0 … `count` − 1 in random order, a different one for each row.
  Indices permutation(Index count, Index row) const;

 private:
  std::uint64_t seed_;
  Stream stream_;
};

}  // namespace cosift
