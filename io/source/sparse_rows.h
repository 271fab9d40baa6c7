#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/base/progress.h"
#include "engine/matrix/row_matrix.h"

namespace cosift {

// Building CSR rows from a file's entries. `for_each_entry(progress, visit)` calls `visit` with the
// row, column and value of each.

/// Puts each row's entries in order, and sums repeated ones.
template <class T>
void sort_rows(SparsePattern& pattern, std::vector<T>& values) {
  const ColumnNumbers columns = pattern.numbers();
  std::vector<std::pair<Index, T>> row;
  Index kept = 0;
  for (std::size_t i = 0; i + 1 < pattern.offsets.size(); ++i) {
    const Range own{std::exchange(pattern.offsets[i], kept), pattern.offsets[i + 1]};
    bool is_in_place = own.begin == kept;
    for (Index k = own.begin + 1; k < own.end; ++k) is_in_place &= columns[k - 1] < columns[k];
    if (is_in_place) {
      kept = own.end;
      continue;
    }
    row.clear();
    for (Index k = own.begin; k < own.end; ++k) row.emplace_back(columns[k], values[k]);
    std::ranges::stable_sort(row, {}, &std::pair<Index, T>::first);
    for (const auto& [j, value] : row) {
      if (kept > pattern.offsets[i] && columns[kept - 1] == j) {
        values[kept - 1] += value;
      } else {
        pattern.set(kept, j);
        values[kept++] = value;
      }
    }
  }
  pattern.offsets.back() = kept;
}

/// In one pass, from at most `most` entries that come row by row.
template <class T, class ForEach>
RowMatrix sparse_from_rows(Index rows, Index columns, Index most, const Progress& progress,
                           ForEach for_each_entry) {
  SparsePattern pattern(columns);
  pattern.offsets.resize(rows + 1);
  std::vector<T> values;
  // Pages that are reserved and never touched cost no memory.
  values.reserve(most);
  pattern.reserve(most);
  for_each_entry(progress, [&](Index row, Index column, T value) {
    ++pattern.offsets[row + 1];
    pattern.add(column);
    values.push_back(value);
  });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  sort_rows(pattern, values);
  return RowMatrix::sparse(std::move(pattern), std::move(values));
}

/// From entries in any order. A first pass counts each row's.
template <class T, class ForEach>
RowMatrix sparse_from_entries(Index rows, Index columns, const Progress& progress,
                              ForEach for_each_entry) {
  SparsePattern pattern(columns);
  pattern.offsets.resize(rows + 1);
  for_each_entry(progress.between(0, 0.5),
                 [&](Index row, Index /*column*/, T /*value*/) { ++pattern.offsets[row + 1]; });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  std::vector<T> values(pattern.offsets.back());
  pattern.resize(std::ssize(values));
  Indices next = pattern.offsets;
  for_each_entry(progress.between(0.5, 1), [&](Index row, Index column, T value) {
    values.at(next[row]) = value;
    pattern.set(next[row]++, column);
  });
  sort_rows(pattern, values);
  return RowMatrix::sparse(std::move(pattern), std::move(values));
}

}  // namespace cosift
