#pragma once

#include <algorithm>
#include <cstdint>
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
  std::vector<std::pair<std::int32_t, T>> row;
  Index kept = 0;
  for (std::size_t i = 0; i + 1 < pattern.offsets.size(); ++i) {
    row.clear();
    for (Index k = pattern.offsets[i]; k < pattern.offsets[i + 1]; ++k)
      row.emplace_back(pattern.columns[k], values[k]);
    const auto column = &std::pair<std::int32_t, T>::first;
    if (!std::ranges::is_sorted(row, {}, column)) std::ranges::stable_sort(row, {}, column);
    pattern.offsets[i] = kept;
    for (const auto& [j, value] : row) {
      if (kept > pattern.offsets[i] && pattern.columns[kept - 1] == j) {
        values[kept - 1] += value;
      } else {
        pattern.columns[kept] = j;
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
  SparsePattern pattern{Indices(rows + 1), {}};
  std::vector<T> values;
  // Pages that are reserved and never touched cost no memory.
  values.reserve(most);
  pattern.columns.reserve(most);
  for_each_entry(progress, [&](Index row, Index column, T value) {
    ++pattern.offsets[row + 1];
    pattern.columns.push_back(static_cast<std::int32_t>(column));
    values.push_back(value);
  });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  sort_rows(pattern, values);
  return RowMatrix::sparse(columns, std::move(pattern), std::move(values));
}

/// From entries in any order. A first pass counts each row's.
template <class T, class ForEach>
RowMatrix sparse_from_entries(Index rows, Index columns, const Progress& progress,
                              ForEach for_each_entry) {
  SparsePattern pattern{Indices(rows + 1), {}};
  for_each_entry(progress.between(0, 0.5),
                 [&](Index row, Index /*column*/, T /*value*/) { ++pattern.offsets[row + 1]; });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  std::vector<T> values(pattern.offsets.back());
  pattern.columns.resize(values.size());
  Indices next = pattern.offsets;
  for_each_entry(progress.between(0.5, 1), [&](Index row, Index column, T value) {
    pattern.columns.at(next[row]) = static_cast<std::int32_t>(column);
    values[next[row]++] = value;
  });
  sort_rows(pattern, values);
  return RowMatrix::sparse(columns, std::move(pattern), std::move(values));
}

}  // namespace cosift
