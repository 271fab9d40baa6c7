#pragma once

#include "engine/base/params.h"
#include "engine/graph/neighbours.h"
#include "engine/matrix/design.h"

namespace cosift {

// For the methods that hold n×n matrices, the same on all ranks.

/// Their limit. They decompose such a matrix in every iteration.
constexpr Index most_dense_samples = 1024;

struct SampleNeighbours {
  Matrix gram;  ///< XX'.
  Neighbours neighbours;
};

/// Collective. The parameter `neighbours` nearest samples over all features.
SampleNeighbours sample_neighbours(const Design& design, const Params& params);

/// The regression min ‖XW − F‖² + tr W'DW of any target F.
class TargetRegression {
 public:
  /// Collective.
  TargetRegression(const Design& design, Vector penalties);

  /// T = I − X(X'X + D)⁻¹X'. The minimum is tr F'TF.
  const Matrix& leftover() const { return leftover_; }
  /// Collective. W = (X'X + D)⁻¹X'F.
  Matrix weights(const Matrix& f) const;
  /// ‖XW − F‖² at that W.
  double misfit(const Matrix& f) const { return (leftover_ * f).squaredNorm(); }

 private:
  const Design& design_;
  Vector penalties_;
  Matrix leftover_;
};

/// Collective. This rank's rows of a matrix over all samples, as the root has it.
Matrix local_rows(const Design& design, Matrix all);

/// tr F'MF.
double quadratic_form(const Matrix& m, const Matrix& f);

}  // namespace cosift
