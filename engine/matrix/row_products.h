#pragma once

#include <span>

#include "engine/base/algebra.h"

namespace cosift::kernels {

/// Adds AA' to the lower triangle of `gram`, for a row-major A with as many rows. The products are
/// in single precision. Entries above the diagonal may change.
void add_row_products(std::span<const float> a, Matrix& gram);

}  // namespace cosift::kernels
