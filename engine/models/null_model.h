#pragma once

#include "engine/families/family.h"

namespace cosift {

/// The fixed terms of a design, for this rank's samples.
Matrix fixed_terms_of(const Design& design);

/// Collective. R such that RR' inverts Z'WZ, given Z and WZ for this rank's samples. Z is
/// standardised. R has no column for a direction in which the samples say nothing, so that terms
/// which repeat each other do no harm.
Matrix inverse_root(const Communicator& comm, const Matrix& terms, const Matrix& weighted_terms);

/// The model of a design's fixed terms alone, by maximum likelihood with no prior.
struct NullModel {
  Vector coefficients;
  Loss loss;
  Matrix curved_terms;  ///< HZ, with H the loss's Hessian by the margins.
  Matrix root;          ///< The inverse_root of Z'HZ.

  /// Collective. The family has one column.
  static NullModel of(const Design& design, const Family& family);

  /// False if the term repeats others, or if its best coefficient is infinite.
  bool determines(Index term) const;
};

}  // namespace cosift
