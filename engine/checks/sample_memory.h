#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// A few sums of a sample's standardised values, with fixed random signs. There are at most half as
/// many as genes, so no value can be worked out from them; and rounding moves them only a little.
struct Sketch {
  static constexpr int most_sums = 16;

  std::array<float, most_sums> sums = {};
  float radius = 0;  ///< Another sketch is of the same sample if no sum differs by more.

  static Sketch of(std::span<const double> standardised);
};

/// Sketches in rising order of their first sum.
using SampleMemory = std::vector<Sketch>;

/// Gives each sketch, which is of so many genes, a radius that no other sample is in by chance.
/// Whole numbers are not rounded, so theirs is the least.
SampleMemory memory_of(std::vector<Sketch> sketches, Index genes, bool has_fractions);

bool remembers(const SampleMemory& memory, const Sketch& sketch);

}  // namespace cosift
