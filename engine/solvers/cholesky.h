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

/// A factor L with A = LL' of a matrix that may be singular, with as many columns as its rank.
struct PivotedCholesky {
  Indices pivots;  ///< The row of A that each row of `lower` stands for.
  Matrix lower;    ///< Its top square is lower triangular.

  static PivotedCholesky of(Matrix a);
};

}  // namespace cosift
