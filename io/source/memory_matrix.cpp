#include "io/source/memory_matrix.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "engine/base/error.h"

namespace cosift {
namespace {

using Layout = MemoryMatrix::Layout;

bool is_sound_csr(const MemoryMatrix& held) {
  const Indices& offsets = held.offsets;
  if (std::ssize(offsets) != held.rows.size() + 1 || offsets.front() != 0 ||
      offsets.back() > held.stored || !std::ranges::is_sorted(offsets))
    return false;
  return std::ranges::all_of(sequence(held.rows.size()), [&](Index i) {
    const std::span row(held.places + offsets[i], held.places + offsets[i + 1]);
    return row.empty() || (row.front() >= 0 && row.back() < held.columns &&
                           std::ranges::adjacent_find(row, std::greater_equal()) == row.end());
  });
}

// In tiles, so that both sides stay in the cache.
template <class To, class From>
RowMatrix from_columns(const From* values, Index height, const Indices& rows,
                       const Indices& columns) {
  constexpr Index tile = 64;
  const Index width = std::ssize(columns);
  RowMatrix matrix = RowMatrix::allocate<To>(std::ssize(rows), width);
  To* const out = matrix.values<To>().data();
  for (Index left = 0; left < width; left += tile) {
    for (Index i = 0; i < std::ssize(rows); ++i) {
      for (Index j = left; j < std::min(left + tile, width); ++j)
        out[i * width + j] = static_cast<To>(values[columns[j] * height + rows[i]]);
    }
  }
  return matrix;
}

template <class T>
RowMatrix read_rows(const MemoryMatrix& held, const T* values, const Indices& rows,
                    const Indices& columns) {
  const Index height = held.rows.size();
  if (held.layout == Layout::by_columns) {
    const auto fits_float = [&](Index j) {
      return std::all_of(values + j * height, values + (j + 1) * height, [](T value) {
        return static_cast<float>(value) == value || std::isnan(value);
      });
    };
    return std::ranges::all_of(columns, fits_float)
               ? from_columns<float>(values, height, rows, columns)
               : from_columns<double>(values, height, rows, columns);
  }
  const RowMatrix whole =
      held.layout == Layout::csr
          ? RowMatrix::borrow_sparse(values, held.places, held.offsets, held.columns)
          : RowMatrix::borrow(values, height, held.columns);
  const bool is_block = !rows.empty() && rows.back() - rows.front() + 1 == std::ssize(rows) &&
                        std::ssize(columns) == held.columns;
  return is_block ? whole.slice({rows.front(), rows.back() + 1}) : whole.packed(rows, columns);
}

}  // namespace

StoredMatrix memory_matrix(MemoryMatrix held, Index rows_of_all_ranks, const std::string& name) {
  const bool is_sparse = held.layout == Layout::csr;
  if (is_sparse && !is_sound_csr(held)) {
    throw input_error(
        "the sparse matrix '{}' is corrupt: its indices are out of range or out of order. Build it "
        "again.",
        name);
  }
  const Index value_bytes = std::holds_alternative<const double*>(held.values) ? 8 : 4;
  StoredMatrix matrix{
      .rows = rows_of_all_ranks,
      .columns = held.columns,
      .storage = fmt::format("{} float{}", is_sparse ? "CSR" : "dense", 8 * value_bytes),
      .value_bytes = value_bytes,
      .reads_in_parallel = true,
      .is_lent = held.layout != Layout::by_columns};
  if (is_sparse) matrix.sparse_values = held.stored;
  matrix.read = [array = std::make_shared<const MemoryMatrix>(std::move(held))](
                    Indices rows, const Indices& columns, bool transposed, const Progress&) {
    for (Index& row : rows) row -= array->rows.begin;
    if (transposed || (!rows.empty() && (rows.front() < 0 || rows.back() >= array->rows.size())))
      throw std::logic_error("a rank was asked for rows that it does not hold");
    return std::visit([&](auto values) { return read_rows(*array, values, rows, columns); },
                      array->values);
  };
  return matrix;
}

}  // namespace cosift
