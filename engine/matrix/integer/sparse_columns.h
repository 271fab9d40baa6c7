#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/matrix/integer/integer_grid.h"

namespace cosift {

/// One digit of a sparse matrix on a grid, in blocks of rows that are stored column by column. If
/// the matrix is on scratch and these outgrow the room in memory, they are on scratch too.
class SparseColumns {
 public:
  /// `blocks` are positions among the samples, of at most 2^16 each. It may throw an Error.
  SparseColumns(const Samples& samples, const std::vector<Range>& blocks, const IntegerGrid& grid,
                int digit, Index room);

  /// Brings these rising columns back into memory, for as many blocks as there is room.
  void hold(const Indices& columns);

  /// Some of the columns that are held, in one block.
  kernels::integer::SparseTile tile(Index block, std::span<const Index> columns) const;

 private:
  // Where each column's entries start, then their number, then the entries.
  using Words = std::vector<std::uint32_t>;

  struct Block {
    Index height;
    Words in_memory = {};
    Range in_file = {};
  };

  const std::uint32_t* from_file(const Block& block) const;

  Index columns_;
  Index room_;
  std::vector<Block> blocks_;
  std::unique_ptr<ScratchArray> file_;
  const std::uint32_t* mapped_ = nullptr;
};

}  // namespace cosift
