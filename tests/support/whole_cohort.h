#pragma once

#include <vector>

#include "tests/support/fixtures.h"

namespace cosift::test {

/// A whole cohort with any kind of outcome, and plain references for it.
struct WholeCohort {
  OutcomeKind outcome;
  int classes;
  Matrix x;
  std::vector<int> labels = {};
  Vector values = {};
  Vector weights = {};
  Matrix covariates = {};

  /// The outcome follows the first columns and the first of two covariates. Times have ties and
  /// zeros, half of `x` is zero, and one weight is.
  static WholeCohort of(OutcomeKind outcome, int classes, Index rows, Index columns, int seed = 1);

  WholeCohort rows(const Indices& positions) const;
  Outcome as_outcome() const;
  /// This rank's share.
  TrainingSet on(const Communicator& comm, bool sparse = false) const;

  /// With a column for each class, also for two; the Hessian is over all margins, column by column.
  double loss(const Matrix& margins) const;
  Matrix residuals(const Matrix& margins) const;
  Matrix hessian(const Matrix& margins) const;
  /// The B that minimises loss(offsets + AB) + ½ Σ ‖b_j‖²/γ_j, by Newton's method.
  Matrix ridge(const Matrix& a, const Vector& variances, const Matrix& offsets) const;
};

/// Two classes, four classes, survival and a continuous outcome.
std::vector<WholeCohort> cohorts_of_each_kind(Index rows, Index columns);

}  // namespace cosift::test
