#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// Each sample's standardised values, added with random signs into a few sums. This count sketch
/// keeps the distances between samples to about a tenth.
struct Sketches {
  static constexpr int size = 64;
  /// Beyond this the root, which holds the points, would keep the other ranks waiting.
  static constexpr Index most_points = 50'000;
  /// With fewer, samples are near each other by chance.
  static constexpr Index least_genes = 12;
  using Points = Eigen::Matrix<float, size, Eigen::Dynamic>;

  /// Equal for equal samples, and zero for a sample whose few values could recur by chance.
  std::vector<std::uint64_t> prints;
  Points points;  ///< A column for each sample, or none.
  Index genes = 0;

  /// Collective. On the root.
  static Sketches of(const Samples& samples);
};

}  // namespace cosift
