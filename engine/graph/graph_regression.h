#pragma once

#include <functional>

#include "engine/matrix/design.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// Collective. A symmetric positive definite matrix A over samples, times this rank's rows.
using SampleOperator = std::function<Matrix(const Matrix&)>;

/// The system (X'AX + D)V = X'F that the methods without labels share. D is diagonal.
struct GraphRegression {
  const Design& design;
  SampleOperator a;
  Vector penalties;  ///< D.

  /// Collective. V through an n×n system, for this rank's rows of F.
  Matrix solve_dual(const Matrix& f) const;

  /// Collective. Improves V by conjugate gradients, given B = X'F and roughly the diagonal of
  /// X'AX. Says whether it converged.
  bool solve_iteratively(const Matrix& b, const Vector& diagonal, Matrix& v, StopToken stop) const;

  /// Collective. The matrix T for which W = VT has W'(X'AX + D)W = I and is best aligned with B.
  /// For an exact V it is (B'V)^(−½). Takes XV for this rank's rows.
  Matrix uncorrelating(const Matrix& v, const Matrix& xv, const Matrix& b) const;
};

}  // namespace cosift
