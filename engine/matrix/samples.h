#pragma once

#include <span>
#include <utility>

#include "engine/matrix/row_matrix.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// Some samples of a row-partitioned matrix, such as the training rows of a fold. Their global
/// order is by rank, then as listed. Rows that are not listed are never read.
struct Samples {
  Communicator comm;
  RowMatrix matrix;
  Indices rows;      ///< Rising positions in this rank's `matrix`.
  Indices features;  ///< The rising columns that a method may use.

  static Samples all_of(const Communicator& comm, const RowMatrix& matrix) {
    return {comm, matrix, sequence(matrix.rows()), sequence(matrix.columns())};
  }

  /// For a model of covariates alone, on one rank.
  static Samples without_genes(Index count) {
    return {Communicator::self(), RowMatrix::allocate<float>(1, 1), Indices(count), {}};
  }

  Index local_count() const { return std::ssize(rows); }

  /// The samples at some positions of this rank's list.
  Samples subset(std::span<const Index> positions) const {
    return {comm, matrix, pick(rows, positions), features};
  }

  Samples with_features(Indices columns) const {
    return {comm, matrix, rows, sorted(std::move(columns))};
  }
};

}  // namespace cosift
