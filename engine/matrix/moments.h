#pragma once

#include "engine/base/algebra.h"
#include "engine/matrix/samples.h"

namespace cosift {

struct ColumnMoments {
  Vector mean;
  Vector deviation;  ///< With divisor n. Exactly zero for a column that is constant or not in use.

  /// The columns in use that are not constant.
  Indices varying() const;
};

/// Collective. One pass over the samples, of which there must be at least one on some rank.
ColumnMoments column_moments(const Samples& samples);

}  // namespace cosift
