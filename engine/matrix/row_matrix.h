#pragma once

#include <memory>
#include <span>
#include <variant>

#include "engine/base/index.h"
#include "engine/matrix/kernels.h"

namespace cosift {

/// The rows that this rank owns, row-major, as float or double. There may be none. Copies share
/// the values.
class RowMatrix {
 public:
  RowMatrix() = default;

  /// The values are not initialised.
  template <class T>
  static RowMatrix allocate(Index rows, Index columns) {
    return {std::static_pointer_cast<T>(allocate_bytes(rows * columns * sizeof(T))), rows, columns};
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index bytes() const;

  template <class T>
  std::span<T> values() {
    return std::span(std::get<std::shared_ptr<T>>(values_).get(), rows_ * columns_);
  }

  /// What a kernel needs to work on the given rows, each minus `shift`.
  kernels::Rows view(std::span<const Index> rows, const double* shift = nullptr) const;

  /// Copies some columns of one row.
  void read(Index row, std::span<const Index> columns, double* out) const;

  /// A compact copy of some rows and columns, in the same precision.
  RowMatrix packed(std::span<const Index> rows, std::span<const Index> columns) const;

 private:
  using Values = std::variant<std::shared_ptr<float>, std::shared_ptr<double>>;

  RowMatrix(Values values, Index rows, Index columns)
      : values_(std::move(values)), rows_(rows), columns_(columns) {}

  static std::shared_ptr<void> allocate_bytes(std::size_t bytes);

  Values values_;
  Index rows_ = 0;
  Index columns_ = 0;
};

}  // namespace cosift
