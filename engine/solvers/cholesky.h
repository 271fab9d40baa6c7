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

  /// A⁻¹B.
  Matrix solve_each(Matrix b) const;

  /// L⁻¹b, and L'⁻¹b.
  Vector solve_lower(Vector b) const;
  Vector solve_upper(Vector b) const;

  /// L⁻¹.
  Matrix inverse_factor() const;

  Matrix inverse() const;

 private:
  Matrix lower_;
  bool succeeded_ = false;
};

}  // namespace cosift
