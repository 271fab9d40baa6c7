#pragma once

#include "engine/base/algebra.h"

namespace cosift {

/// The factor L of a symmetric positive definite matrix A = LL'.
class Cholesky {
 public:
  Cholesky() = default;
  explicit Cholesky(Matrix a);

  bool succeeded() const { return succeeded_; }

  /// A⁻¹b.
  Vector solve(Vector b) const;

  /// Overwrites B with L⁻¹B.
  void whiten(RowMajorMatrix& b) const;

  Matrix inverse() const;

 private:
  Matrix lower_;
  bool succeeded_ = false;
};

}  // namespace cosift
