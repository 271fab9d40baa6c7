#pragma once

#include <span>

#include "engine/matrix/kernels.h"

// Many vectors in one reading of a matrix, dense or sparse. They may belong to several fits.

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
  Rows a;  ///< Rows that can_join. Their shift plays no part.
  Index vectors = 1;
  const double* coefficients = nullptr;
  double* margins = nullptr;
  const RowRule* rule = nullptr;
  double* residuals = nullptr;
  const double* weights = nullptr;
  double* gradient = nullptr;
  double loss = 0;  ///< What the rule sums to.

  static Pass of(PassKind kind, const Rows& a, const FusedPass& fused) {
    return {kind,          a,           fused.vectors,   fused.coefficients,
            fused.margins, &fused.rule, fused.residuals, nullptr,
            fused.gradient};
  }
};

/// Dense rows with gaps to fill cannot.
inline bool can_join(const Rows& a) {
  return a.offsets != nullptr || a.fill == nullptr;
}

/// Returns the loss.
double run_alone(Pass pass);

/// Runs passes of one kind, each over its own rising rows of one matrix. No bit of a pass's results
/// depends on the others, nor on the rows that it does not list, as long as those are finite.
void run_jointly(std::span<Pass* const> passes);

}  // namespace cosift::kernels
