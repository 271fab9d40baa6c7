#pragma once

#include <algorithm>
#include <cmath>

#include "engine/families/likelihood.h"

namespace cosift {

/// ln(1 + eˣ), finite for every finite x.
inline double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

inline double sigmoid(double x) {
  const double small = std::exp(-std::abs(x));
  return (x >= 0 ? 1 : small) / (1 + small);
}

/// Two classes. The margin is the log-odds of label 1, and the residual μ − y.
struct Logistic {
  Vector labels;  ///< 0 or 1.
  Vector weights = {};
  Vector offsets = {};  ///< Added to the margins, unless it is empty.

  Traits traits() const { return {.typical_curvature = 0.25}; }
  Index samples() const { return labels.size(); }
  Logistic subset(const Indices& positions) const {
    return {labels(positions), weights(positions),
            offsets.size() > 0 ? Vector(offsets(positions)) : offsets};
  }
  Vector null_margins(const Communicator& comm) const;
  double terms(const kernels::Batch& batch) const;
  Matrix curvatures(const Loss& loss) const;
};

}  // namespace cosift
