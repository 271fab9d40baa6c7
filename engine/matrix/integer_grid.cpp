#include "engine/matrix/integer_grid.h"

#include <cstring>
#include <vector>

// The loops are plain, and the compiler vectorises them for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/integer_grid.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::HWY_NAMESPACE {
namespace {

using kernels::integer::row_multiple;

template <class T>
void widen_ranges(const RowMatrix& matrix, std::span<const Index> rows, Matrix& ranges) {
  std::vector<T> least(matrix.columns(), INFINITY);
  std::vector<T> most(matrix.columns(), -INFINITY);
  const auto see = [&](Index j, T value) HWY_ATTR {
    least[j] = value < least[j] ? value : least[j];
    most[j] = value > most[j] ? value : most[j];
  };
  Indices stored(matrix.columns(), matrix.is_sparse() ? 0 : std::ssize(rows));
  for (const Index row : rows) {
    if (matrix.is_sparse()) {
      matrix.for_each_stored(row, [&](Index j, auto value) HWY_ATTR {
        see(j, static_cast<T>(value));
        ++stored[j];
      });
      continue;
    }
    matrix.with_row(row, [&](auto values) HWY_ATTR {
      for (Index j = 0; j < std::ssize(values); ++j) see(j, static_cast<T>(values[j]));
    });
  }
  for (Index j = 0; j < matrix.columns(); ++j) {
    if (stored[j] < std::ssize(rows)) see(j, 0);
    ranges.row(j) << least[j], -most[j];
  }
}

// Each column's least value, and the negative of its greatest.
Matrix local_ranges(const Samples& samples) {
  Matrix ranges(samples.matrix.columns(), 2);
  (samples.matrix.is_double() ? widen_ranges<double> : widen_ranges<float>)(samples.matrix,
                                                                            samples.rows, ranges);
  return ranges;
}

// Two rows share 32 bits, which halves the work of turning rows into columns.
template <class T, int Digit>
void write_pairs(const IntegerGrid& grid, const kernels::Rows& a, std::span<const Index> columns,
                 std::int16_t* out, Index height) {
  constexpr Index pairs = row_multiple / 2;
  const Index first = columns.front();
  const Index span = columns.back() + 1 - first;
  const Index count = std::ssize(a.rows);
  const auto row_at = [&](Index i) {
    return std::get<const T*>(a.values) + a.rows[std::min(i, count - 1)] * a.columns + first;
  };
  std::vector<std::uint32_t> paired(pairs * span);
  std::vector<T> filled(a.fill != nullptr ? 2 * span : 0);
  const auto values_of = [&](Index i) HWY_ATTR {
    constexpr Index line = 64 / sizeof(T);
    const T* const later = row_at(i + 8);
    for (Index j = 0; j < std::min(span, 32 * line); j += line) __builtin_prefetch(later + j, 0, 2);
    const T* const values = row_at(i);
    if (a.fill == nullptr) return values;
    T* const copy = filled.data() + i % 2 * span;
    for (Index j = 0; j < span; ++j)
      copy[j] = std::isnan(values[j]) ? static_cast<T>(a.fill[first + j]) : values[j];
    return static_cast<const T*>(copy);
  };
  for (Index top = 0; top < height; top += row_multiple) {
    for (Index p = 0, i = top; p < pairs; ++p, i += 2) {
      const T* const upper = values_of(i);
      const T* const lower = values_of(i + 1);
      const std::uint32_t real_rows = i + 1 < count ? ~0U : i < count ? 0xffff : 0;
      std::uint32_t* HWY_RESTRICT const to = paired.data() + p * span;
      for (Index j = 0; j < span; ++j) {
        const std::uint32_t low = IntegerGrid::digit_of(grid.steps(first + j, upper[j]), Digit);
        const std::uint32_t high = IntegerGrid::digit_of(grid.steps(first + j, lower[j]), Digit);
        to[j] = ((low & 0xffff) | high << 16) & real_rows;
      }
    }
    std::int16_t* to = out + top;
    for (const Index column : columns) {
      for (Index p = 0; p < pairs; ++p)
        std::memcpy(to + 2 * p, &paired[p * span + column - first], sizeof(std::uint32_t));
      to += height;
    }
  }
}

void write_digits(const IntegerGrid& grid, const kernels::Rows& a, std::span<const Index> columns,
                  int digit, std::int16_t* out, Index height) {
  const auto write = std::holds_alternative<const float*>(a.values)
                         ? (digit == 0 ? write_pairs<float, 0> : write_pairs<float, 1>)
                         : (digit == 0 ? write_pairs<double, 0> : write_pairs<double, 1>);
  write(grid, a, columns, out, height);
}

}  // namespace
}  // namespace cosift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift {

HWY_EXPORT(local_ranges);
HWY_EXPORT(write_digits);

IntegerGrid IntegerGrid::of(const Samples& samples, const Array& low, const Array& high) {
  Matrix ranges = HWY_DYNAMIC_DISPATCH(local_ranges)(samples);
  samples.comm.min(entries(ranges));
  const Array least = ranges.col(0).array().max(low).min(high);
  const Array most = (-ranges.col(1)).array().max(low).min(high);
  const Array origin = least.max(0).min(most);
  const Array reach = (most - origin).max(origin - least);
  const Array per_unit = (reach > 0).select(kernels::integer::largest_value / reach, 1);
  return {origin, per_unit, (least - origin) * per_unit, (most - origin) * per_unit};
}

void IntegerGrid::write_columns(const RowMatrix& matrix, std::span<const Index> rows,
                                std::span<const Index> columns, int digit, std::int16_t* out,
                                Index height) const {
  HWY_DYNAMIC_DISPATCH(write_digits)(*this, matrix.view(rows), columns, digit, out, height);
}

}  // namespace cosift
#endif
