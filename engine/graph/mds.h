#pragma once

#include "engine/matrix/design.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// Classical multidimensional scaling of the Euclidean distances between samples, which is PCA.
struct Mds {
  Matrix coordinates;  ///< Y = QS for this rank's samples.
  Vector values;       ///< S, the singular values of the centred X, falling.
  Vector spectrum;     ///< The squares of as many values as were found, which may be more.

  Index dimensions() const { return values.size(); }
  /// Q, whose columns are orthonormal over all samples.
  Matrix directions() const { return coordinates.array().rowwise() / values.transpose().array(); }
};

/// Collective. At most `dimensions` dimensions: fewer if the data's rank is lower.
Mds classical_mds(const Design& centred, Index dimensions, StopToken stop = {});

}  // namespace cosift
