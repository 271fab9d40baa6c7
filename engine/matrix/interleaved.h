#pragma once

#include <cstdint>
#include <variant>

#include "engine/base/index.h"

// One CSR row against several vectors, held as a row-major table with a row for each column. A
// stored value then meets whole cache lines, and not one number in each of many.

namespace cosift::kernels::sparse {

/// The table's width must be a multiple of this.
constexpr Index interleaved_line = 8;

struct StoredRow {
  std::variant<const float*, const double*> values;
  const std::int32_t* columns;
  Index size;
};

/// sums = Σ_k values[k]·table[columns[k]].
void sum_scaled_rows(const StoredRow& row, const double* table, Index width, double* sums);

/// table[columns[k]] += values[k]·factors, for each k.
void add_to_rows(const StoredRow& row, const double* factors, Index width, double* table);

}  // namespace cosift::kernels::sparse
