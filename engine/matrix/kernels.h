#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>

#include "engine/base/index.h"

/// Loops over rows. Those for dense rows are compiled for several instruction sets and chosen at
/// run time. Arithmetic is in double whatever the storage, except in logistic_step. None of them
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
  const std::int32_t* indices = nullptr;  ///< For CSR: the column of each value, rising in a row.
};

/// out = A·V. V and out are column-major with `vectors` columns.
void multiply(const Rows& a, const double* v, Index vectors, double* out);

/// out += A'R. R and out are column-major with `vectors` columns.
void add_transposed(const Rows& a, const double* r, Index vectors, double* out);

/// sums_j += Σ_i w_i a_ij and squares_j += Σ_i w_i a_ij².
void add_moments(const Rows& a, const double* weights, double* sums, double* squares);

struct LogisticPass {
  const double* coefficients;  ///< One a column.
  const double* labels;        ///< One a row, 0 or 1.
  const double* weights;       ///< One a row, to multiply its loss and residual; or null.
  double* margins;             ///< One a row; A·coefficients is added to it.
  double* residuals;           ///< One a row; set to μ − y.
  double* gradient;            ///< One a column; A'(μ − y) is added to it.
};

/// Returns the summed logistic loss and fills `pass`, reading A from memory once.
double logistic_pass(const Rows& a, const LogisticPass& pass);

/// The same for a step from the point whose margins and residuals `pass` holds: `coefficients` is
/// the step, and the gradient's change is added. Its products are in single precision, but their
/// errors shrink with the step. A must be dense float32, with no shift.
double logistic_step(const Rows& a, const LogisticPass& pass);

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
