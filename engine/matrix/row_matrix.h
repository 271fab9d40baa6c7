#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/index.h"
#include "engine/matrix/kernels.h"

namespace cosift {

/// Beyond this, sums of squares could overflow.
constexpr double largest_value = 1e140;

/// Memory for a matrix, not initialised. It starts on a cache line.
std::shared_ptr<void> allocate_bytes(std::size_t bytes);

/// The rows that this rank owns: row-major or CSR, as float or double, in memory or in scratch
/// files. There may be none. Copies share the values.
class RowMatrix {
 public:
  RowMatrix() = default;

  /// The values are not initialised.
  template <class T>
  static RowMatrix allocate(Index rows, Index columns) {
    return {std::static_pointer_cast<T>(allocate_bytes(rows * columns * sizeof(T))), rows, columns};
  }

  template <class T>
  static RowMatrix sparse(SparsePattern pattern, std::vector<T> values) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(values));
    RowMatrix matrix(std::shared_ptr<T>(owner, owner->data()), std::ssize(pattern.offsets) - 1,
                     pattern.columns());
    const auto places = std::make_shared<SparsePattern>(std::move(pattern));
    matrix.pattern_ = std::make_shared<const Pattern>(
        Pattern{std::move(places->offsets), places->numbers(), places});
    return matrix;
  }

  /// So many rows of about `row_bytes` each, which `block` gives a few at a time, in scratch files.
  /// If any block is double, all are.
  static RowMatrix on_scratch(const std::shared_ptr<Scratch>& scratch, Index rows, Index row_bytes,
                              const std::function<RowMatrix(Range)>& block);

  /// Row-major values that the caller keeps alive. Nothing may write to them.
  template <class T>
  static RowMatrix borrow(const T* values, Index rows, Index columns) {
    return {std::shared_ptr<T>(std::shared_ptr<T>(), const_cast<T*>(values)), rows, columns};
  }

  /// The same for CSR. The offsets start at zero, and a row's columns rise.
  template <class T>
  static RowMatrix borrow_sparse(const T* values, const std::int32_t* places, Indices offsets,
                                 Index columns) {
    RowMatrix matrix = borrow(values, std::ssize(offsets) - 1, columns);
    matrix.pattern_ =
        std::make_shared<const Pattern>(Pattern{std::move(offsets), {.wide = places}});
    return matrix;
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index bytes() const;
  Index stored_count(Range rows) const { return start_of(rows.end) - start_of(rows.begin); }
  bool is_sparse() const { return pattern_ != nullptr; }
  bool is_double() const { return values_.index() == 1; }
  bool is_borrowed() const;
  /// Null if it is in memory.
  std::shared_ptr<Scratch> scratch() const {
    return value_file_ ? value_file_->scratch() : nullptr;
  }

  /// The bytes of a value and, if it is sparse, of its column.
  static Index bytes_a_value(bool is_double, bool is_sparse, Index columns) {
    return (is_double ? 8 : 4) + (!is_sparse ? 0 : ColumnNumbers::fit_narrow(columns) ? 2 : 4);
  }
  /// The most that is in memory of a matrix on scratch.
  static Index resident_bytes(bool is_sparse, Index row_bytes);

  /// A view of some consecutive rows.
  RowMatrix slice(Range rows) const;

  /// A view of the same values in which a NaN reads as its column's entry of `fill`, rounded as the
  /// values are. Nothing is copied or changed.
  RowMatrix filled(std::vector<double> fill) const;

  /// The stored values of a matrix in memory, with no gap filled.
  template <class T>
  std::span<T> values() const {
    return std::span(std::get<std::shared_ptr<T>>(values_).get(), start_of(rows_));
  }

  /// Calls `visit` with a row's stored values, as a span of float or of double. A filled view
  /// gives a copy.
  template <class Visit>
  void with_row(Index row, Visit visit) const {
    const auto as = [&]<class T>(std::span<T> values) {
      std::vector<T> copy(fill_ ? values.size() : 0);
      for (Index k = 0; k < std::ssize(copy); ++k) copy[k] = shown(columns_of(row)[k], values[k]);
      visit(fill_ ? std::span(copy) : values);
    };
    is_double() ? as(stored<double>(row)) : as(stored<float>(row));
  }

  /// The columns of those.
  ColumnNumbers columns_of(Index row) const {
    return pattern_ ? pattern_->columns.from(start_of(row)) : ColumnNumbers();
  }

  /// Calls `visit` with the column and a reference to each stored value of a row.
  template <class Visit>
  void for_each_stored(Index row, Visit visit) const {
    with_row(row, [&, columns = columns_of(row)](auto values) {
      for (Index k = 0; k < std::ssize(values); ++k) visit(columns[k], values[k]);
    });
  }

  /// What a kernel needs to work on the given rows, each minus `shift`.
  kernels::Rows view(std::span<const Index> rows, const double* shift = nullptr) const;

  /// Copies some rising columns of one row.
  void read(Index row, std::span<const Index> columns, double* out) const;

  /// A compact copy in memory of some rows and rising columns, in the same form; and its size.
  RowMatrix packed(std::span<const Index> rows, std::span<const Index> columns) const;
  Index packed_bytes(std::span<const Index> rows, std::span<const Index> columns) const;

  /// The same matrix with double values.
  RowMatrix widened() const;

  /// What `change` makes of it, which must treat each row on its own. A matrix on scratch goes
  /// through it in blocks, and gives another on scratch. A value may grow to `growth` times its
  /// size.
  RowMatrix changed(double growth, const std::function<RowMatrix(const RowMatrix&)>& change) const;

 private:
  using Values = std::variant<std::shared_ptr<float>, std::shared_ptr<double>>;
  struct Pattern {
    Indices offsets;
    ColumnNumbers columns;
    std::shared_ptr<const void> owner = {};
  };

  RowMatrix(Values values, Index rows, Index columns)
      : values_(std::move(values)), rows_(rows), columns_(columns) {}

  Index start_of(Index row) const { return pattern_ ? pattern_->offsets[row] : row * columns_; }
  template <class T>
  std::span<T> stored(Index row) const {
    const std::span<const T> values = view({}).stored<T>(row);
    return {const_cast<T*>(values.data()), values.size()};
  }
  template <class T>
  T shown(Index column, T value) const {
    return fill_ && std::isnan(value) ? static_cast<T>((*fill_)[column]) : value;
  }
  void read_stored(Index row, std::span<const Index> columns, double* out) const;
  Index stored_in(std::span<const Index> rows, std::span<const Index> columns) const;
  template <class T>
  RowMatrix packed_sparse(std::span<const Index> rows, std::span<const Index> columns) const;

  Values values_;
  std::shared_ptr<const Pattern> pattern_;
  std::shared_ptr<const std::vector<double>> fill_;
  std::shared_ptr<const ScratchArray> value_file_;
  std::shared_ptr<const ScratchArray> index_file_;
  Index rows_ = 0;
  Index columns_ = 0;
};

/// For each of `count` columns, its position among the `chosen` ones, or −1.
std::vector<std::int32_t> places_among(std::span<const Index> chosen, Index count);

}  // namespace cosift
