#pragma once

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. Loadings F, a row a feature, such that the correlations of a standardised design
/// are near FF' off the diagonal. Expression data has a few such factors, and their large
/// eigenvalues are what holds L-BFGS back. Empty if the design is too small to repay the search.
Matrix common_factors(const Design& design);

/// A change of variables b = Tx in which the Hessian of a ridge logistic problem is near the
/// identity, as far as its diagonal and the common factors tell.
class Whitening {
 public:
  /// Collective. Takes h and γ for each column, and loadings that may be empty.
  Whitening(const Communicator& comm, const Vector& curvatures, const Vector& variances,
            const Matrix& loadings);

  /// Tx.
  Vector step(const Vector& x) const { return shrink(x).cwiseQuotient(scales_); }
  /// T'g.
  Vector gradient(const Vector& g) const { return shrink(g.cwiseQuotient(scales_)); }

 private:
  Vector shrink(Vector v) const;

  Communicator comm_;
  Vector scales_;
  Matrix directions_;  // The shrinking is I − UU'.
};

}  // namespace cosift
