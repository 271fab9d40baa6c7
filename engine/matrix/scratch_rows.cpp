#include <algorithm>
#include <utility>

#include "engine/matrix/block_products.h"
#include "engine/matrix/row_matrix.h"

// The members of RowMatrix that write rows to scratch files.

namespace cosift {
namespace {

// A dense kernel visits a tile of rows before it reads the first, and they may lie far apart.
Index resident_blocks(bool is_sparse, Index row_bytes) {
  return (is_sparse ? 1 : kernels::dense::block_height) *
             (row_bytes / ScratchArray::block_bytes + 1) +
         3;
}

}  // namespace

Index RowMatrix::resident_bytes(bool is_sparse, Index row_bytes) {
  return (is_sparse ? 2 : 1) * resident_blocks(is_sparse, row_bytes) * ScratchArray::block_bytes;
}

RowMatrix RowMatrix::on_scratch(const std::shared_ptr<Scratch>& scratch, Index rows,
                                Index row_bytes, const std::function<RowMatrix(Range)>& block) {
  const Index height = std::max<Index>(1, scratch->block_bytes / std::max<Index>(row_bytes, 1));
  RowMatrix part = block({0, std::min(height, rows)});
  RowMatrix whole(part.is_double() ? Values(std::shared_ptr<double>()) : Values(), rows,
                  part.columns_);
  const bool is_sparse = part.is_sparse();
  const bool is_narrow = ColumnNumbers::fit_narrow(part.columns_);
  const Index resident = resident_blocks(is_sparse, part.bytes() / std::max<Index>(part.rows_, 1));
  const auto values = std::make_shared<ScratchArray>(scratch, resident);
  const auto indices = is_sparse ? std::make_shared<ScratchArray>(scratch, resident) : nullptr;
  Indices offsets{0};
  for (Index first = 0; first < rows; first += height) {
    if (first > 0) part = block({first, std::min(first + height, rows)});
    // Large whole numbers show only as they are read.
    if (part.is_double() && !whole.is_double())
      return on_scratch(scratch, rows, 2 * row_bytes,
                        [&](Range some) { return block(some).widened(); });
    // A caller's own column numbers may be wider than need be.
    if (part.is_borrowed()) part = part.packed(sequence(part.rows_), sequence(part.columns_));
    if (whole.is_double()) part = part.widened();
    part.is_double() ? values->append(part.values<double>()) : values->append(part.values<float>());
    if (is_sparse) {
      const Index before = offsets.back();
      for (Index row = 1; row <= part.rows_; ++row) offsets.push_back(before + part.start_of(row));
      part.pattern_->columns.visit([&](const auto* numbers) {
        indices->append(std::span(numbers, part.start_of(part.rows_)));
      });
    }
    part = {};
  }
  std::visit([&]<class T>(
                 std::shared_ptr<T>& own) { own = {values, reinterpret_cast<T*>(values->map())}; },
             whole.values_);
  whole.value_file_ = values;
  if (!is_sparse) return whole;
  const void* const numbers = indices->map();
  whole.index_file_ = indices;
  whole.pattern_ = std::make_shared<const Pattern>(Pattern{
      std::move(offsets), is_narrow
                              ? ColumnNumbers{.narrow = static_cast<const std::uint16_t*>(numbers)}
                              : ColumnNumbers{.wide = static_cast<const std::int32_t*>(numbers)}});
  return whole;
}

RowMatrix RowMatrix::changed(double growth,
                             const std::function<RowMatrix(const RowMatrix&)>& change) const {
  if (!scratch()) return change(*this);
  const auto row_bytes = static_cast<Index>(growth * real(bytes()) / real(rows_ + 1));
  return on_scratch(scratch(), rows_, row_bytes,
                    [&](Range rows) { return change(packed(sequence(rows), sequence(columns_))); });
}

}  // namespace cosift
