#include "engine/matrix/row_matrix.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <memory>

namespace cosift {

std::vector<std::int32_t> places_among(std::span<const Index> chosen, Index count) {
  std::vector<std::int32_t> places(count, -1);
  for (std::int32_t k = 0; k < std::ssize(chosen); ++k) places[chosen[k]] = k;
  return places;
}

std::shared_ptr<void> allocate_bytes(std::size_t bytes) {
  // Huge pages make the first touch of a large matrix, and each later pass, much cheaper.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  constexpr std::size_t cache_line = 64;
  const bool is_large = bytes >= 4 * huge_page;
  const std::size_t alignment = is_large ? huge_page : cache_line;
  // Aligned here, because glibc seldom reuses a block that it has aligned, and the heap then grows.
  std::size_t space = bytes + alignment;
  std::shared_ptr<void> block(::operator new(space), [](void* owned) { ::operator delete(owned); });
  void* memory = block.get();
  std::align(alignment, bytes, memory, space);
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return {std::move(block), memory};
}

Index RowMatrix::bytes() const {
  return start_of(rows_) * bytes_a_value(is_double(), is_sparse(), columns_);
}

bool RowMatrix::is_borrowed() const {
  return std::visit([](const auto& values) { return values.use_count() == 0; }, values_);
}

RowMatrix RowMatrix::slice(Range rows) const {
  RowMatrix part = *this;
  part.rows_ = rows.size();
  const Index first = start_of(rows.begin);
  std::visit([&]<class T>(std::shared_ptr<T>& values) { values = {values, values.get() + first}; },
             part.values_);
  if (!pattern_) return part;
  Indices offsets;
  for (Index row = rows.begin; row <= rows.end; ++row) offsets.push_back(start_of(row) - first);
  part.pattern_ = std::make_shared<const Pattern>(
      Pattern{std::move(offsets), pattern_->columns.from(first), pattern_->owner});
  return part;
}

RowMatrix RowMatrix::filled(std::vector<double> fill) const {
  if (!is_double()) {
    for (double& value : fill) value = static_cast<float>(value);
  }
  RowMatrix view = *this;
  view.fill_ = std::make_shared<const std::vector<double>>(std::move(fill));
  return view;
}

kernels::Rows RowMatrix::view(std::span<const Index> rows, const double* shift) const {
  kernels::Rows view = std::visit(
      [&](const auto& values) { return kernels::Rows{values.get(), columns_, rows, shift}; },
      values_);
  if (pattern_) {
    view.offsets = pattern_->offsets.data();
    view.indices = pattern_->columns;
  }
  view.value_file = value_file_.get();
  view.index_file = index_file_.get();
  if (fill_) view.fill = fill_->data();
  return view;
}

void RowMatrix::read(Index row, std::span<const Index> columns, double* out) const {
  read_stored(row, columns, out);
  if (!fill_) return;
  for (std::size_t k = 0; k < columns.size(); ++k) out[k] = shown(columns[k], out[k]);
}

void RowMatrix::read_stored(Index row, std::span<const Index> columns, double* out) const {
  if (columns.empty()) return;
  const auto read_from = [&](auto values) {
    if (pattern_) {
      columns_of(row).visit([&](const auto* numbers) {
        const std::span own(numbers, values.size());
        auto next = std::ranges::lower_bound(own, columns.front());
        for (const Index column : columns) {
          while (next != own.end() && *next < column) ++next;
          *out++ = next != own.end() && *next == column ? values[next - own.begin()] : 0;
        }
      });
    } else if (columns.back() - columns.front() + 1 == std::ssize(columns)) {
      std::ranges::copy(values.subspan(columns.front(), columns.size()), out);
    } else {
      for (const Index column : columns) *out++ = values[column];
    }
  };
  is_double() ? read_from(stored<double>(row)) : read_from(stored<float>(row));
}

Index RowMatrix::stored_in(std::span<const Index> rows, std::span<const Index> columns) const {
  if (!pattern_) return std::ssize(rows) * std::ssize(columns);
  const std::vector<std::int32_t> places = places_among(columns, columns_);
  Index count = 0;
  for (const Index row : rows)
    for_each_stored(row, [&](Index j, double /*value*/) { count += Index{places[j] >= 0}; });
  return count;
}

Index RowMatrix::packed_bytes(std::span<const Index> rows, std::span<const Index> columns) const {
  return stored_in(rows, columns) * bytes_a_value(is_double(), is_sparse(), std::ssize(columns));
}

template <class T>
RowMatrix RowMatrix::packed_sparse(std::span<const Index> rows,
                                   std::span<const Index> columns) const {
  const std::vector<std::int32_t> places = places_among(columns, columns_);
  SparsePattern pattern(std::ssize(columns));
  // Every value is written, and those of other columns overwritten: a branch would be
  // unforeseeable.
  std::vector<T> kept(stored_in(rows, columns) + 1);
  pattern.resize(std::ssize(kept));
  Index count = 0;
  for (const Index row : rows) {
    for_each_stored(row, [&](Index j, auto value) {
      pattern.set(count, places[j]);
      kept[count] = static_cast<T>(value);
      count += Index{places[j] >= 0};
    });
    pattern.offsets.push_back(count);
  }
  return sparse(std::move(pattern), std::move(kept));
}

RowMatrix RowMatrix::packed(std::span<const Index> rows, std::span<const Index> columns) const {
  return std::visit(
      [&]<class T>(const std::shared_ptr<T>& /*values*/) {
        if (pattern_) return packed_sparse<T>(rows, columns);
        RowMatrix copy = allocate<T>(std::ssize(rows), std::ssize(columns));
        T* out = copy.values<T>().data();
        // A few rows at a time, so that each column's number is read once for all of them.
        constexpr Index height = 4;
        const Index width = std::ssize(columns);
        for (Index first = 0; first < std::ssize(rows); first += height) {
          std::array<const T*, height> from{};
          std::array<T*, height> to{};
          for (Index r = 0; r < height; ++r) {
            const Index i = std::min(first + r, std::ssize(rows) - 1);
            from[r] = stored<T>(rows[i]).data();
            to[r] = out + i * width;
          }
          for (Index k = 0; k < width; ++k) {
            const Index j = columns[k];
            for (Index r = 0; r < height; ++r) to[r][k] = from[r][j];
          }
          for (Index r = 0; fill_ && r < height; ++r) {
            for (Index k = 0; k < width; ++k) to[r][k] = shown(columns[k], to[r][k]);
          }
        }
        return copy;
      },
      values_);
}

RowMatrix RowMatrix::widened() const {
  if (is_double()) return *this;
  return changed(2, [](const RowMatrix& narrow) {
    RowMatrix wide = narrow;
    wide.values_ = allocate<double>(1, narrow.start_of(narrow.rows_)).values_;
    std::ranges::copy(narrow.values<float>(), wide.values<double>().begin());
    return wide;
  });
}

}  // namespace cosift
