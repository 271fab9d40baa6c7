#include "engine/matrix/row_matrix.h"

#include <sys/mman.h>

#include <new>

namespace cosift {

std::shared_ptr<void> RowMatrix::allocate_bytes(std::size_t bytes) {
  // Huge pages make the first touch of a large matrix, and each later pass, much cheaper.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  constexpr std::size_t cache_line = 64;
  const std::align_val_t alignment{bytes >= huge_page ? huge_page : cache_line};
  void* memory = ::operator new(bytes, alignment);
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, [alignment](void* owned) { ::operator delete(owned, alignment); }};
}

Index RowMatrix::bytes() const {
  return rows_ * columns_ *
         std::visit([](const auto& values) -> Index { return sizeof(*values); }, values_);
}

kernels::Rows RowMatrix::view(std::span<const Index> rows, const double* shift) const {
  return std::visit(
      [&](const auto& values) { return kernels::Rows{values.get(), columns_, rows, shift}; },
      values_);
}

void RowMatrix::read(Index row, std::span<const Index> columns, double* out) const {
  std::visit(
      [&](const auto& values) {
        const auto* source = values.get() + row * columns_;
        for (const Index column : columns) *out++ = source[column];
      },
      values_);
}

RowMatrix RowMatrix::packed(std::span<const Index> rows, std::span<const Index> columns) const {
  return std::visit(
      [&]<class T>(const std::shared_ptr<T>& values) {
        RowMatrix copy = allocate<T>(std::ssize(rows), std::ssize(columns));
        T* out = copy.values<T>().data();
        for (const Index row : rows) {
          const T* source = values.get() + row * columns_;
          for (const Index column : columns) *out++ = source[column];
        }
        return copy;
      },
      values_);
}

}  // namespace cosift
