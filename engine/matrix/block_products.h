#pragma once

#include <variant>

#include "engine/matrix/kernels.h"

// The innermost loops of a pass by blocks: a block of rows against many vectors.

namespace cosift::kernels {

template <class F>
struct BlockArrays {
  Index vectors;
  F* by_column;  ///< The vectors with an entry for each column, laid out as the storage wants.
  F* by_row;     ///< Those with an entry for each row of the block; column-major.
  Index row_stride;
};

/// Single precision is for float32 values alone.
using BlockOperands = std::variant<BlockArrays<float>, BlockArrays<double>>;

enum class BlockProduct : std::uint8_t {
  multiply,        ///< by_row = A·by_column.
  add_transposed,  ///< by_column += A'·by_row.
  add_squares,     ///< The same with each value of A squared; in double.
};

namespace dense {

/// The most rows of a block. They stay in cache from one product to the other.
constexpr Index block_height = 16;

/// Each vector starts on a cache line.
constexpr Index vector_stride(Index columns) {
  return (columns + 15) / 16 * 16;
}

/// `by_column` is column-major. A has no shift and no fill.
void block_product(BlockProduct product, const Rows& a, BlockOperands operands);

}  // namespace dense

namespace sparse {

/// The most rows of a block. Their vectors stay in the first-level cache.
constexpr Index block_height = 64;

/// `by_column` is row-major, so that a stored value meets whole cache lines. The size of its rows
/// is a power of two, between these.
constexpr Index least_row_bytes = 32;
constexpr Index most_row_bytes = 128;

/// A has no shift.
void block_product(BlockProduct product, const Rows& a, BlockOperands operands);

}  // namespace sparse
}  // namespace cosift::kernels
