#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>

#include "engine/matrix/column_numbers.h"
#include "engine/matrix/scratch.h"

/// Loops over rows. Those for dense rows are compiled for several instruction sets and chosen at
/// run time. Arithmetic is in double whatever the storage, except in fused_step. None of them
/// communicates.
namespace cosift::kernels {

/// The matrix A that a kernel works on: chosen rows of a row-major or CSR array, each minus
/// `shift`.
struct Rows {
  std::variant<const float*, const double*> values;
  Index columns = 0;
  std::span<const Index> rows;
  const double* shift = nullptr;   ///< One value a column, or null for none.
  const Index* offsets = nullptr;  ///< For CSR: where each row starts in `values` and `indices`.
  ColumnNumbers indices = {};      ///< For CSR: the column of each value, rising in a row.
  const double* fill = nullptr;    ///< One value a column to stand in for NaN, or null for none.
  const ScratchArray* value_file = nullptr;  ///< Where the values are, if not in memory,
  const ScratchArray* index_file = nullptr;  ///< and the indices.

  /// The stored values of a row of the array. All rows are read through this, or else they would
  /// stay in memory.
  template <class T>
  std::span<const T> stored(Index row) const {
    const Index first = offsets != nullptr ? offsets[row] : row * columns;
    const Index count = offsets != nullptr ? offsets[row + 1] - first : columns;
    const T* const start = std::get<const T*>(values) + first;
    if (value_file != nullptr) value_file->visit(start, count);
    if (index_file != nullptr)
      indices.visit([&](const auto* numbers) { index_file->visit(numbers + first, count); });
    return {start, static_cast<std::size_t>(count)};
  }

  /// The columns of those.
  ColumnNumbers columns_of(Index row) const {
    return offsets != nullptr ? indices.from(offsets[row]) : ColumnNumbers();
  }
};

/// How many dense rows stay in cache while a kernel goes over them once for each few vectors.
Index rows_in_cache(const Rows& a);

/// out = A·V, reading A from memory once. V and out are column-major with `vectors` columns.
void multiply(const Rows& a, const double* v, Index vectors, double* out);

/// out += A'R, likewise.
void add_transposed(const Rows& a, const double* r, Index vectors, double* out);

/// sums_j += Σ_i w_i a_ij and squares_j += Σ_i w_i a_ij².
void add_moments(const Rows& a, const double* weights, double* sums, double* squares);

constexpr Index batch_rows = 8;
/// A value for each row of a batch, and for the places past its last row.
using Lanes = std::array<double, batch_rows>;

/// A few evenly spaced rows whose margins are known, and whose residuals are wanted.
struct Batch {
  Index first;  ///< Among the kernel's rows.
  Index stride;
  Index count;                     ///< From 1 to batch_rows.
  std::span<const Lanes> margins;  ///< For each vector. Finite past the last row.
  std::span<Lanes> residuals;      ///< For each vector. To be set, to zero past the last row.

  /// Its entries of an array with one for each row, then zeros.
  Lanes pick(const double* per_row) const {
    Lanes picked{};
    for (Index r = 0; r < count; ++r) picked[r] = per_row[first + r * stride];
    return picked;
  }
};

/// A loss that is a sum over rows. It returns a batch's terms and sets their derivatives.
using RowRule = std::function<double(const Batch&)>;

/// The arrays are column-major with `vectors` columns.
struct FusedPass {
  const RowRule& rule;
  Index vectors;
  const double* coefficients;
  double* margins;    ///< A·coefficients is added to them.
  double* residuals;  ///< Set by the rule.
  double* gradient;   ///< A'·residuals is added to it.
};

/// Returns the summed loss and fills `pass`, reading A from memory once.
double fused_pass(const Rows& a, const FusedPass& pass);

/// The same for a step from the point whose margins and residuals `pass` holds: `coefficients` is
/// the step, and the gradient's change is added. Its products are in single precision, but their
/// errors shrink with the step. A must be float32, with no shift.
double fused_step(const Rows& a, const FusedPass& pass);

struct Scaling {
  std::span<const Index> columns;  ///< Rising.
  const double* centres;           ///< One for each of those; `shift` plays no part.
  const double* column_factors;
  const double* row_factors;  ///< Or null.
};

using Block = std::variant<float*, double*>;

/// Writes out some columns, centred and scaled, with `stride` values from one row to the next.
void copy_scaled(const Rows& a, const Scaling& scaling, Block out, Index stride);

/// The instruction set in use, such as "AVX2".
std::string instruction_set();

}  // namespace cosift::kernels
