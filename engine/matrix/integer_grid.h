#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/base/algebra.h"
#include "engine/matrix/integer_kernels.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// How each column's values, held to some limits, become small whole numbers. A zero stays zero.
struct IntegerGrid {
  /// The second digit counts in such parts of the first's unit.
  static constexpr int base = 2 * kernels::integer::largest_value;

  Array origin;    ///< The value that becomes 0,
  Array per_unit;  ///< and how many steps a unit of the input is.
  Array least;     ///< The limits, in steps from the origin.
  Array most;

  /// Collective. The finest grid that spans the samples' limited values.
  static IntegerGrid of(const Samples& samples, const Array& low, const Array& high);

  /// Digit 0 is the nearest step, and digit 1 what that leaves.
  static int digit_of(double steps, int digit) {
    const auto nearest = [](double x) { return static_cast<int>(x + (base + 0.5)) - base; };
    return digit == 0 ? nearest(steps) : nearest((steps - nearest(steps)) * base);
  }

  double steps(Index j, double value) const {
    const double raw = (value - origin[j]) * per_unit[j];
    const double above = raw > least[j] ? raw : least[j];
    return above < most[j] ? above : most[j];
  }

  /// Writes one digit of some rising columns of a dense matrix's rows. Each column of `out` is
  /// `height` long, which is a multiple of kernels::integer::row_multiple, and ends in zeros.
  void write_columns(const RowMatrix& matrix, std::span<const Index> rows,
                     std::span<const Index> columns, int digit, std::int16_t* out,
                     Index height) const;
};

}  // namespace cosift
