#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// One bin of a histogram of values that have mean 0 and variance 1.
struct ValueBin {
  double count = 0;
  double sum = 0;
};

/// Its whole part is the bin of a value, or of each of an array. The bins widen away from 0, so
/// that a few hold any outlier.
template <class Values>
Values histogram_place(const Values& value, Index bins) {
  using std::abs;
  // No edge is at a round number, where rounding would choose the bin of a gene's whole numbers.
  constexpr double centre = 0.0123456789;
  return ((value - centre) / (abs(value - centre) + 3) + 1) * (0.499999 * real(bins));
}

/// Adds a value some number of times.
inline void add_to_histogram(std::span<ValueBin> bins, double value, double times = 1) {
  ValueBin& bin = bins[static_cast<Index>(histogram_place(value, std::ssize(bins)))];
  bin.count += times;
  bin.sum += times * value;
}

/// The distribution of a score Σ xᵢrᵢ if the residuals r are dealt to the samples at random. Its
/// cumulant function is Σ φ(t·xᵢ), with φ(u) = ln mean exp(u·r), and φ is tabulated.
class ScoreDistribution {
 public:
  /// Collective. The residuals of all ranks sum to 0.
  ScoreDistribution(const Communicator& comm, const Vector& residuals);

  /// The normal deviate that has the tail of a score `z` standard deviations out, by the
  /// saddlepoint approximation. `gene` is the histogram of x.
  double deviate(std::span<const ValueBin> gene, double z) const;

 private:
  using Derivatives = std::array<double, 3>;  // A function's value, slope and curvature.
  struct Node {
    double u;
    double value;
    double slope;
  };

  Derivatives phi(double u) const;

  double unit_ = 1;  // Half of the nodes lie within this of 0.
  std::vector<Node> nodes_;
};

}  // namespace cosift
