#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/integer/integer_kernels.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// How each column's values, held to some limits, become small whole numbers. A zero stays zero.
struct IntegerGrid {
  /// The second digit counts in such parts of the first's unit.
  static constexpr int base = 2 * kernels::integer::largest_value;

  /// In the precision that it computes in.
  template <class F>
  struct Scales {
    std::vector<F> origin;    ///< The value that becomes 0,
    std::vector<F> per_unit;  ///< and how many steps a unit of the input is.
    std::vector<F> least;     ///< The limits, in steps from the origin.
    std::vector<F> most;

    /// Digit 0 is the nearest step, and digit 1 what that leaves.
    template <int Digit, class T>
    int digit_of(Index j, T value) const {
      const auto nearest = [](F x) { return static_cast<int>(x + F{base + 0.5}) - base; };
      const F raw = static_cast<F>(value - origin[j]) * per_unit[j];
      const F above = raw > least[j] ? raw : least[j];
      const F steps = above < most[j] ? above : most[j];
      return Digit == 0 ? nearest(steps) : nearest((steps - static_cast<F>(nearest(steps))) * base);
    }
  };

  /// Single precision is several times as fast. It serves a grid of one digit on ordinary values.
  std::variant<Scales<float>, Scales<double>> scales;

  /// Collective. The finest grid that spans the samples' limited values.
  static IntegerGrid of(const Samples& samples, const Array& low, const Array& high, int digits);

  Array origins() const;
  Array steps_per_unit() const;

  /// Writes one digit of some rising columns of a dense matrix's rows. Each column of `out` is
  /// `height` long, which is a multiple of kernels::integer::row_multiple, and ends in zeros.
  void write_columns(const RowMatrix& matrix, std::span<const Index> rows,
                     std::span<const Index> columns, int digit, std::int16_t* out,
                     Index height) const;
};

}  // namespace cosift
