#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/matrix/integer_grid.h"

namespace cosift {

using ShortMatrix = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic>;

/// One digit of this rank's samples on a grid. Blocks of rows are stored column by column, so a
/// product reads only the columns that it names. Results are whole numbers, and exact.
class IntegerMatrix {
 public:
  IntegerMatrix(Samples samples, std::shared_ptr<const IntegerGrid> grid, int digit);

  /// The bytes that are kept of a dense matrix of this size. Blocks beyond that are made anew in
  /// each product.
  static double allowance(double matrix_bytes) { return matrix_bytes / 4 + 100e6; }

  /// Zeros, with the padding that the products want.
  static ShortMatrix vectors(Index length, Index count);

  /// The time that a column takes in a product with so many vectors, in any unit.
  Index cost_of_column(Index vectors) const;

  /// Readies it for products with any of these rising columns.
  void hold(const Indices& columns);

  /// A·V, where V has a row for each of the rising columns.
  Matrix times(const Indices& columns, const ShortMatrix& v) const;
  /// This rank's part of A'R.
  Matrix transpose_times(const Indices& columns, const ShortMatrix& r) const;
  /// One column.
  Vector column(Index j) const;

 private:
  struct Block {
    Range rows;
    Index height;  // With the padding.
    std::vector<kernels::integer::SparseEntry> entries = {};
    std::vector<std::uint32_t> starts = {};
    std::int16_t* values = nullptr;  // Of the held columns; null if sparse or not kept.
  };

  enum class Direction : bool { forwards, backwards };

  void fill_sparse(Block& block) const;
  std::span<const Index> rows_of(const Block& block) const;
  template <class Visit>
  void for_each_dense_tile(const Indices& columns, Direction direction, Visit visit) const;
  template <class Product>
  Matrix by_sparse_tables(const ShortMatrix& in, Index length, Product product) const;

  Samples samples_;
  std::shared_ptr<const IntegerGrid> grid_;
  int digit_;
  std::vector<Block> blocks_;
  std::shared_ptr<std::int16_t> dense_values_;
  std::shared_ptr<std::int16_t> remade_;  // Room for a piece of a block that is not kept.
  std::vector<std::int32_t> places_;      // Of each column among those held, or −1.
};

}  // namespace cosift
