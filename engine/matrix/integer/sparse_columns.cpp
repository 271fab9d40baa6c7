#include "engine/matrix/integer/sparse_columns.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cosift {
namespace {

constexpr Index word_bytes = sizeof(std::uint32_t);

std::vector<std::uint32_t> by_columns(const RowMatrix& matrix, std::span<const Index> rows,
                                      const IntegerGrid& grid, int digit) {
  std::vector<std::uint32_t> next(matrix.columns() + 1);
  for (const Index row : rows)
    matrix.for_each_stored(row, [&](Index j, double /*value*/) { ++next[j + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::uint32_t> words(next.size() + next.back());
  std::uint32_t* const entries = std::ranges::copy(next, words.data()).out;
  const auto fill = [&](const auto& scales) {
    std::uint32_t place = 0;
    for (const Index row : rows) {
      matrix.for_each_stored(row, [&](Index j, auto value) {
        const std::uint32_t whole = digit == 0 ? scales.template digit_of<0>(j, value)
                                               : scales.template digit_of<1>(j, value);
        entries[next[j]++] = place << 16 | (whole & 0xffff);
      });
      ++place;
    }
  };
  std::visit(fill, grid.scales);
  return words;
}

}  // namespace

SparseColumns::SparseColumns(const Samples& samples, const std::vector<Range>& blocks,
                             const IntegerGrid& grid, int digit, Index room)
    : columns_(samples.matrix.columns()), room_(room) {
  const RowMatrix& matrix = samples.matrix;
  Index words = std::ssize(blocks) * (columns_ + 1);
  for (const Index row : samples.rows) words += matrix.stored_count({row, row + 1});
  if (matrix.scratch() && words * word_bytes > room)
    file_ = std::make_unique<ScratchArray>(matrix.scratch(), 1);
  Index written = 0;
  for (const Range rows : blocks) {
    Words own =
        by_columns(matrix, std::span(samples.rows).subspan(rows.begin, rows.size()), grid, digit);
    if (!file_) {
      blocks_.push_back({rows.size(), std::move(own)});
      continue;
    }
    file_->append(std::span(own));
    blocks_.push_back({rows.size(), {}, {written, written + std::ssize(own)}});
    written += std::ssize(own);
  }
  if (file_) mapped_ = reinterpret_cast<const std::uint32_t*>(file_->map());
}

const std::uint32_t* SparseColumns::from_file(const Block& block) const {
  file_->visit(mapped_ + block.in_file.begin, block.in_file.size());
  return mapped_ + block.in_file.begin;
}

void SparseColumns::hold(const Indices& columns) {
  if (!file_) return;
  for (Block& block : blocks_) block.in_memory = Words();
  Index left = room_;
  for (Block& block : blocks_) {
    const std::uint32_t* const starts = from_file(block);
    Words words(columns_ + 1);
    for (const Index j : columns) words[j + 1] = starts[j + 1] - starts[j];
    std::partial_sum(words.begin(), words.end(), words.begin());
    const Index size = std::ssize(words) + words.back();
    left -= size * word_bytes;
    if (left < 0) return;
    words.reserve(size);
    const std::uint32_t* const entries = starts + columns_ + 1;
    for (const Index j : columns)
      words.insert(words.end(), entries + starts[j], entries + starts[j + 1]);
    block.in_memory = std::move(words);
  }
}

kernels::integer::SparseTile SparseColumns::tile(Index block,
                                                 std::span<const Index> columns) const {
  const Block& own = blocks_[block];
  const std::uint32_t* const starts = own.in_memory.empty() ? from_file(own) : own.in_memory.data();
  return {starts + columns_ + 1, starts, columns, own.height};
}

}  // namespace cosift
