#pragma once

#include <cstdint>
#include <span>

#include "engine/base/index.h"

// The innermost loops of products in fixed point. Every sum is exact, so no result depends on the
// order of the rows or columns, or on the instruction set.

namespace cosift::kernels::integer {

/// The largest size of a matrix's value and of a vector's entry, and how many of their products fit
/// in 32 bits. The first has many divisors, so that genotypes and small counts stay exact.
constexpr int largest_value = 2040;
constexpr int largest_entry = 4096;
constexpr Index most_products = 256;

/// A dense column has zeros after its last row, up to a multiple of this.
constexpr Index row_multiple = 32;
/// A dense tile's list of columns can be read up to a multiple of this.
constexpr Index column_multiple = 8;

/// Column-major numbers.
template <class T>
struct Vectors {
  T* first;
  Index stride;
};

/// Up to most_products columns of some rows.
struct DenseTile {
  const std::int16_t* const* columns;
  Index width;
  Index height;  ///< With the padding.
};

/// out += A·V, where V has zeros up to a multiple of column_multiple.
void add_product(const DenseTile& a, Index vectors, Vectors<const std::int16_t> v,
                 Vectors<double> out);
/// out += A'R.
void add_transposed(const DenseTile& a, Index vectors, Vectors<const std::int16_t> r,
                    Vectors<double> out);

/// A value in the low half, and its row in the high half.
using SparseEntry = std::uint32_t;

/// Chosen columns of some rows.
struct SparseTile {
  const SparseEntry* entries;
  const std::uint32_t* starts;  ///< Of each column of the matrix, then the end.
  std::span<const Index> columns;
  Index height;
};

/// Sparse products take and give row-major tables, whose width is a multiple of the first number
/// and at most the second.
constexpr Index table_multiple = 8;
constexpr Index widest_table = 32;

/// A row of V or R is padded to a multiple of 16 entries.
constexpr Index row_length(Index width) {
  return (width + 15) / 16 * 16;
}

/// Where an entry stands in it: the second and third fours of each 16 change places, which is the
/// order that processors interleave in.
constexpr Index place_in_row(Index k) {
  return k / 16 * 16 + k / 4 % 2 * 8 + k / 8 % 2 * 4 + k % 4;
}

/// out += A·V. The sizes of a vector's entries may sum to most_products × largest_entry.
void add_product(const SparseTile& a, Index width, const std::int16_t* v, double* out);
/// out += A'R.
void add_transposed(const SparseTile& a, Index width, const std::int16_t* r, double* out);

}  // namespace cosift::kernels::integer
