#pragma once

#include "engine/base/algebra.h"

namespace cosift {

/// A positive definite stand-in B for the Hessian of a smooth loss: either a dense matrix, or a
/// diagonal plus signed terms of rank one, which BFGS updates add to. Nothing here communicates.
class QuadraticModel {
 public:
  QuadraticModel() = default;
  static QuadraticModel dense(Matrix hessian);
  /// diag(d) + FF'.
  static QuadraticModel low_rank(Vector diagonal, const Matrix& factors);

  Index updates() const { return updates_; }

  /// Makes B·step equal the gradient's change.
  void update(const Vector& step, const Vector& gradient_change);

  /// The point b + δ that minimises g'δ + ½δ'Bδ + Σ l1_j |b_j + δ_j|, by coordinate descent, until
  /// no coordinate's optimality is violated by more than `tolerance`.
  Vector minimise(const Vector& b, const Vector& gradient, const Vector& l1,
                  double tolerance) const;

 private:
  void add_term(const Vector& direction, double sign);

  Matrix dense_;
  Vector diagonal_;
  Matrix terms_;  // A row a term, so that a coordinate's entries lie together.
  Vector signs_;
  Index updates_ = 0;
};

}  // namespace cosift
