#include "engine/matrix/integer/integer_grid.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

// The loops are plain, and the compiler vectorises them for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/integer/integer_grid.cpp"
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

constexpr Index pairs = row_multiple / 2;

// Writes some columns of `pairs` rows, which span just those, as the tops of columns of `out`.
HWY_INLINE void write_turned(const std::uint32_t* rows, std::span<const Index> columns,
                             std::int16_t* out, Index height) {
  using Four = std::uint32_t __attribute__((vector_size(16)));
  const Index span = columns.back() + 1 - columns.front();
  for (Index k = 0; k < std::ssize(columns);) {
    const std::uint32_t* const from = rows + (columns[k] - columns.front());
    for (Index c = 16; c < 20; ++c) __builtin_prefetch(out + (k + c) * height, 1);
    if (k + 3 >= std::ssize(columns) || columns[k + 3] != columns[k] + 3) {
      for (Index p = 0; p < pairs; ++p) std::memcpy(out + k * height + 2 * p, from + p * span, 4);
      ++k;
      continue;
    }
    for (Index p = 0; p < pairs; p += 4) {
      Four in[4];
      for (Index r = 0; r < 4; ++r) std::memcpy(&in[r], from + (p + r) * span, sizeof(Four));
      const Four halves[]{__builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
                          __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5),
                          __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
                          __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7)};
      for (Index c = 0; c < 4; c += 2) {
        const Four left = __builtin_shufflevector(halves[c], halves[c + 1], 0, 1, 4, 5);
        const Four right = __builtin_shufflevector(halves[c], halves[c + 1], 2, 3, 6, 7);
        std::memcpy(out + (k + c) * height + 2 * p, &left, sizeof(Four));
        std::memcpy(out + (k + c + 1) * height + 2 * p, &right, sizeof(Four));
      }
    }
    k += 4;
  }
}

// Two rows share 32 bits, which halves the work of turning rows into columns.
template <int Digit, class T, class F>
void write_pairs(const IntegerGrid::Scales<F>& scales, const kernels::Rows& a,
                 std::span<const Index> columns, std::int16_t* out, Index height) {
  // Memory serves several rows at once faster than one.
  constexpr Index streams = 8;
  const Index first = columns.front();
  const Index span = columns.back() + 1 - first;
  const Index count = std::ssize(a.rows);
  const auto row_at = [&](Index i) {
    return a.stored<T>(a.rows[std::min(i, count - 1)]).data() + first;
  };
  std::vector<std::uint32_t> paired(pairs * span);
  std::vector<T> filled(a.fill != nullptr ? streams * span : 0);
  const auto values_of = [&](Index i) HWY_ATTR {
    const T* const values = row_at(i);
    if (a.fill == nullptr) return values;
    T* const copy = filled.data() + i % streams * span;
    for (Index j = 0; j < span; ++j)
      copy[j] = std::isnan(values[j]) ? static_cast<T>(a.fill[first + j]) : values[j];
    return static_cast<const T*>(copy);
  };
  for (Index top = 0; top < height; top += row_multiple) {
    for (Index i = top; i < top + row_multiple; i += streams) {
      const T* rows[streams];
      std::uint32_t kept[streams];  // Nothing of the rows past the last.
      for (Index r = 0; r < streams; ++r) {
        rows[r] = values_of(i + r);
        kept[r] = i + r < count ? 0xffff : 0;
      }
      std::uint32_t* HWY_RESTRICT const to = paired.data() + (i - top) / 2 * span;
#if HWY_COMPILER_GCC_ACTUAL
#pragma GCC ivdep
#endif
      for (Index j = 0; j < span; ++j) {
        const auto digit = [&](Index r) HWY_ATTR {
          return scales.template digit_of<Digit>(first + j, rows[r][j]) & kept[r];
        };
        HWY_UNROLL(4)
        for (Index r = 0; r < streams; r += 2) to[r / 2 * span + j] = digit(r) | digit(r + 1) << 16;
      }
    }
    write_turned(paired.data(), columns, out + top, height);
  }
}

void write_digits(const IntegerGrid& grid, const kernels::Rows& a, std::span<const Index> columns,
                  int digit, std::int16_t* out, Index height) {
  std::visit(
      [&]<class F, class T>(const IntegerGrid::Scales<F>& scales, const T* /*values*/) {
        if constexpr (std::is_same_v<F, double>) {
          if (digit > 0) return write_pairs<1, T>(scales, a, columns, out, height);
        }
        write_pairs<0, T>(scales, a, columns, out, height);
      },
      grid.scales, a.values);
}

}  // namespace
}  // namespace cosift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift {

HWY_EXPORT(local_ranges);
HWY_EXPORT(write_digits);

namespace {

template <class F>
IntegerGrid::Scales<F> scales_of(Array origin, Array per_unit, const Array& least,
                                 const Array& most) {
  const auto rounded = [](const Array& values) { return converted<F>(to_list(values)); };
  origin = origin.cast<F>().template cast<double>();
  per_unit = per_unit.cast<F>().template cast<double>();
  return {rounded(origin), rounded(per_unit), rounded((least - origin) * per_unit),
          rounded((most - origin) * per_unit)};
}

}  // namespace

IntegerGrid IntegerGrid::of(const Samples& samples, const Array& low, const Array& high,
                            int digits) {
  Matrix ranges = HWY_DYNAMIC_DISPATCH(local_ranges)(samples);
  samples.comm.min(entries(ranges));
  const Array least = ranges.col(0).array().max(low).min(high);
  const Array most = (-ranges.col(1)).array().max(low).min(high);
  const Array origin = least.max(0).min(most);
  const Array reach = (most - origin).max(origin - least);
  const Array per_unit = (reach > 0).select(kernels::integer::largest_value / reach, 1);
  // Rounding then moves an origin by a small part of a step, and nothing leaves float's range.
  const bool is_ordinary =
      (origin.abs() * per_unit < 1e6 && per_unit > 1e-20 && per_unit < 1e20).all();
  if (digits == 1 && is_ordinary) return {scales_of<float>(origin, per_unit, least, most)};
  return {scales_of<double>(origin, per_unit, least, most)};
}

Array IntegerGrid::origins() const {
  return std::visit([](const auto& own) { return to_vector(converted<double>(own.origin)); },
                    scales);
}

Array IntegerGrid::steps_per_unit() const {
  return std::visit([](const auto& own) { return to_vector(converted<double>(own.per_unit)); },
                    scales);
}

void IntegerGrid::write_columns(const RowMatrix& matrix, std::span<const Index> rows,
                                std::span<const Index> columns, int digit, std::int16_t* out,
                                Index height) const {
  HWY_DYNAMIC_DISPATCH(write_digits)(*this, matrix.view(rows), columns, digit, out, height);
}

}  // namespace cosift
#endif
