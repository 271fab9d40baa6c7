#pragma once

#include "engine/matrix/kernels.h"

// Many vectors in one reading of a matrix, dense or sparse.

namespace cosift::kernels {

enum class PassKind : std::uint8_t {
  step,        ///< As fused_step, and so for float32 values.
  fused,       ///< As fused_pass.
  product,     ///< A·coefficients is added to the margins.
  transposed,  ///< A'·weights is added to the gradient.
  squares,     ///< The same with each value of A squared.
};

/// The arrays are column-major with `vectors` columns. Those that a kind does not use may be null.
struct Pass {
  PassKind kind;
  Rows a;  ///< It takes_blocks. Its shift plays no part.
  Index vectors = 1;
  const double* coefficients = nullptr;
  double* margins = nullptr;
  const RowRule* rule = nullptr;
  double* residuals = nullptr;
  const double* weights = nullptr;
  double* gradient = nullptr;

  static Pass of(PassKind kind, const Rows& a, const FusedPass& fused) {
    return {kind,          a,           fused.vectors,   fused.coefficients,
            fused.margins, &fused.rule, fused.residuals, nullptr,
            fused.gradient};
  }
};

/// Dense rows with gaps to fill cannot.
inline bool takes_blocks(const Rows& a) {
  return a.offsets != nullptr || a.fill == nullptr;
}

/// Returns what the rule sums to.
double run_by_blocks(const Pass& pass);

}  // namespace cosift::kernels
