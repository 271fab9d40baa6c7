#pragma once

#include <vector>

#include "engine/families/likelihood.h"

namespace cosift {

/// Several classes jointly. A sample has a margin for each, and their softmax is its μ.
struct Softmax {
  std::vector<int> labels;  ///< From 0.
  Index classes;
  Vector weights = {};

  Traits traits() const {
    return {.columns = classes,
            .typical_curvature = real(classes - 1) / real(classes * classes),
            .is_diagonal = false};
  }
  Index samples() const { return std::ssize(labels); }
  Softmax subset(const Indices& positions) const {
    return {pick(labels, positions), classes, weights(positions)};
  }
  Vector null_margins(const Communicator& comm) const;
  double terms(const kernels::Batch& batch) const;
  Matrix curvatures(const Loss& loss) const;
  MarginHessian hessian(const Loss& loss) const;
  /// Over this rank's samples, without forming the Hessian's product.
  double curvature_along(const Loss& loss, const Matrix& change) const;
};

}  // namespace cosift
