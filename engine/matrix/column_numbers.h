#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// The columns of some stored values. A CSR matrix has them in 16 bits if it is narrow enough, and
/// else in 32. A dense row has neither, and its columns count from zero.
struct ColumnNumbers {
  const std::uint16_t* narrow = nullptr;
  const std::int32_t* wide = nullptr;

  static bool fit_narrow(Index columns) { return columns <= Index{1} << 16; }

  Index operator[](Index k) const {
    return narrow != nullptr ? narrow[k] : wide != nullptr ? wide[k] : k;
  }

  ColumnNumbers from(Index k) const {
    return {narrow != nullptr ? narrow + k : nullptr, wide != nullptr ? wide + k : nullptr};
  }

  /// For CSR: calls `visit` with the pointer that is in use.
  template <class Visit>
  void visit(Visit visit) const {
    narrow != nullptr ? visit(narrow) : visit(wide);
  }

  /// For CSR: the first so many in 32 bits, which are put in `buffer` if they must be converted.
  const std::int32_t* widened(Index count, std::vector<std::int32_t>& buffer) const {
    if (narrow == nullptr) return wide;
    buffer.assign(narrow, narrow + count);
    return buffer.data();
  }
};

/// Where the values of a CSR matrix stand, while it is built. Columns must rise within a row.
class SparsePattern {
 public:
  explicit SparsePattern(Index columns) : columns_(columns) {}

  Indices offsets{0};  ///< Each row's first value, then the number of values.

  Index columns() const { return columns_; }
  Index size() const { return is_narrow() ? std::ssize(narrow_) : std::ssize(wide_); }
  ColumnNumbers numbers() const {
    return is_narrow() ? ColumnNumbers{.narrow = narrow_.data()}
                       : ColumnNumbers{.wide = wide_.data()};
  }

  void add(Index column) {
    is_narrow() ? narrow_.push_back(static_cast<std::uint16_t>(column))
                : wide_.push_back(static_cast<std::int32_t>(column));
  }
  void end_row() { offsets.push_back(size()); }

  void reserve(Index values) { is_narrow() ? narrow_.reserve(values) : wide_.reserve(values); }
  void resize(Index values) { is_narrow() ? narrow_.resize(values) : wide_.resize(values); }
  void set(Index k, Index column) {
    if (is_narrow()) {
      narrow_[k] = static_cast<std::uint16_t>(column);
    } else {
      wide_[k] = static_cast<std::int32_t>(column);
    }
  }

 private:
  bool is_narrow() const { return ColumnNumbers::fit_narrow(columns_); }

  Index columns_;
  std::vector<std::uint16_t> narrow_;
  std::vector<std::int32_t> wide_;
};

}  // namespace cosift
