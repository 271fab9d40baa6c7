#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/matrix/integer/sparse_columns.h"

namespace cosift {

using ShortMatrix = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic>;

/// One digit of this rank's samples on a grid. Blocks of rows are stored column by column, so a
/// product reads only the columns that it names. Results are whole numbers, and exact.
class IntegerMatrix {
 public:
  /// `room` is the memory that it may take if the samples are on scratch. It may throw an Error.
  IntegerMatrix(Samples samples, std::shared_ptr<const IntegerGrid> grid, int digit,
                Index room = 0);

  /// What it takes for a matrix in memory of this shape and size. Dense blocks beyond a quarter of
  /// that size are not kept, but made anew in each product.
  static double bytes_for(bool is_sparse, double rows, double columns, double matrix_bytes);
  /// The least that it holds of a matrix on scratch whose rows have this size.
  static double streaming_bytes(bool is_sparse, double row_bytes);

  /// Zeros, with the padding that the products want.
  static ShortMatrix vectors(Index length, Index count);

  /// The time that a column takes in a product with so many vectors, in any unit.
  Index cost_of_column(Index vectors) const;

  /// Readies it for products with any of these rising columns.
  void hold(const Indices& columns);

  /// A·V, where V has a row for each of the rising columns.
  Matrix times(const Indices& columns, const ShortMatrix& v) const;
  /// The same, given to `take` a block of rows at a time. It may change them.
  void times(const Indices& columns, const ShortMatrix& v,
             const std::function<void(Range, Matrix&)>& take) const;
  /// This rank's part of A'R.
  Matrix transpose_times(const Indices& columns, const ShortMatrix& r) const;
  /// One column.
  Vector column(Index j) const;

 private:
  enum class Direction : bool { forwards, backwards };

  std::span<const Index> rows_of(Index block) const;
  template <class Visit>
  void for_each_dense_tile(Index block, const Indices& columns, Direction direction,
                           Visit visit) const;
  Matrix sparse_transpose_times(const Indices& columns, const ShortMatrix& r) const;

  Samples samples_;
  std::shared_ptr<const IntegerGrid> grid_;
  int digit_;
  Index room_;
  std::vector<Range> blocks_;
  std::unique_ptr<SparseColumns> sparse_;
  Indices held_;
  std::vector<std::int32_t> places_;  // Of each column among those, or −1.
  Index kept_blocks_ = 0;             // Of a dense matrix, the first so many.
  std::shared_ptr<std::int16_t> kept_;
  std::shared_ptr<std::int16_t> remade_;  // Room for a piece of a block that is not kept.
};

}  // namespace cosift
