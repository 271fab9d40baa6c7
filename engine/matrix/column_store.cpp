#include "engine/matrix/column_store.h"

#include <algorithm>
#include <utility>

namespace cosift {
namespace {

// Packed copies may take a fifth of the matrix and this much more.
constexpr Index free_bytes = Index{64} << 20;

template <class T>
RowMatrix with_zeros_written(const RowMatrix& sparse) {
  RowMatrix dense = RowMatrix::allocate<T>(sparse.rows(), sparse.columns());
  const std::span<T> values = dense.values<T>();
  std::ranges::fill(values, 0);
  for (Index i = 0; i < sparse.rows(); ++i) {
    sparse.for_each_stored(
        i, [&](Index j, auto value) { values[i * sparse.columns() + j] = static_cast<T>(value); });
  }
  return dense;
}

// A stored value costs a pass about as much as ten dense ones, and the genes that a fit keeps are
// seldom rare.
RowMatrix in_quicker_form(const RowMatrix& packed) {
  const Index dense_bytes = packed.rows() * packed.columns() * (packed.is_double() ? 8 : 4);
  if (!packed.is_sparse() || dense_bytes > std::min(4 * packed.bytes(), free_bytes / 4))
    return packed;
  return packed.is_double() ? with_zeros_written<double>(packed)
                            : with_zeros_written<float>(packed);
}

}  // namespace

ColumnStore::ColumnStore(Samples samples, Indices columns)
    : samples_(std::move(samples)),
      columns_(std::move(columns)),
      allowance_(matrix().bytes() / 5 + free_bytes) {
  // Its copy's own copies take the other half.
  if (const auto scratch = matrix().scratch()) allowance_ = scratch->room / 2;
  pack_if_worthwhile();
}

ColumnStore ColumnStore::keep(const Indices& positions) const {
  ColumnStore kept = *this;
  kept.columns_ = pick(columns_, positions);
  if (packs_) kept.pack_if_worthwhile();
  return kept;
}

ColumnStore ColumnStore::with_packing(bool packs) const {
  ColumnStore same = *this;
  same.packs_ = packs;
  if (packs && !packs_) same.pack_if_worthwhile();
  return same;
}

ColumnStore ColumnStore::subset(const Indices& positions) const {
  ColumnStore part = *this;
  part.samples_ = samples_.subset(positions);
  return part;
}

void ColumnStore::pack_if_worthwhile() {
  const Index used = std::ssize(columns_);
  if (5 * used >= 4 * matrix().columns()) return;
  // A small copy pays as soon as it spares gathering columns; a large one must halve the passes.
  const Index allowed =
      2 * used < matrix().columns() ? allowance_ : std::min(allowance_, free_bytes / 4);
  if (matrix().packed_bytes(samples_.rows, columns_) > allowed) return;
  samples_ =
      Samples::all_of(samples_.comm, in_quicker_form(matrix().packed(samples_.rows, columns_)));
  columns_ = sequence(used);
  allowance_ = std::max(allowance_ - matrix().bytes(), free_bytes);
}

}  // namespace cosift
