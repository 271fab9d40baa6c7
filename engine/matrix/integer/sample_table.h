#pragma once

#include <memory>
#include <vector>

#include "engine/base/algebra.h"

namespace cosift {

/// Some numbers for each of this rank's samples, such as a margin for each class. In a large cohort
/// such tables outweigh all else but the matrix, so they can be kept in single precision, and are
/// worked on in stretches of rows that stay in cache.
class SampleTable {
 public:
  /// A stretch begins at a multiple of this.
  static constexpr Index row_multiple = 248;

  SampleTable() = default;
  /// The values are not initialised.
  SampleTable(Index rows, Index columns, bool is_single);
  explicit SampleTable(const Matrix& values);

  SampleTable(SampleTable&&) = default;
  SampleTable& operator=(SampleTable&&) = default;

  /// Another of the same size and precision, not initialised.
  SampleTable alike() const { return {rows_, columns_, is_single_}; }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  std::vector<Range> stretches() const;

  Matrix get(Range rows) const;
  void set(Range rows, const Matrix& values);
  /// The rows at some positions.
  Matrix pick(const Indices& positions) const;

 private:
  template <class Visit>
  void for_each_part(Range rows, Visit visit) const;

  Index rows_ = 0;
  Index columns_ = 0;
  bool is_single_ = false;
  std::shared_ptr<void> values_;  // Parts of row_multiple rows, each column-major.
};

}  // namespace cosift
