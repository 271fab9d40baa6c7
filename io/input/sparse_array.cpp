#include "io/input/sparse_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/input/dense_array.h"

namespace cosift {

namespace {

constexpr Index block_values = Index{1} << 20;

// A line is a row of a CSR matrix or a column of a CSC one.
struct Compressed {
  hdf5::Node data;
  hdf5::Node indices;
  hdf5::Node pointers;
  Index lines;
  Index line_length;

  // The bounds of the lines from the first wanted one to the last.
  Indices bounds(const Indices& wanted) const {
    Indices found(wanted.back() + 2 - wanted.front());
    pointers.read({{wanted.front(), wanted.back() + 2}}, found.data());
    const Index total = data.size();
    for (Index k = 0; k < std::ssize(found); ++k) {
      const Index line = wanted.front() + k;
      if (found[k] < (k > 0 ? found[k - 1] : 0) || found[k] > total ||
          (line == 0 && found[k] != 0) || (line == lines && found[k] != total)) {
        throw input_error(
            "{} is corrupt at position {}: it holds {}, and must rise from 0 to {}. Write the file "
            "again.",
            pointers.place(), line, found[k], total);
      }
    }
    return found;
  }

  // Calls `visit` with the position among `wanted`, the index within the line, and the value.
  template <class T, class Visit>
  void for_each_entry(const Indices& wanted, const Progress& progress, Visit visit) const {
    const Indices starts = bounds(wanted);
    Range block{0, 0};
    Indices places;
    std::vector<T> values;
    for (Index k = 0; k < std::ssize(wanted); ++k) {
      const Index line = wanted[k] - wanted.front();
      for (Index entry = starts[line]; entry < starts[line + 1]; ++entry) {
        if (entry >= block.end) {
          block = {entry, std::min(entry + block_values, starts.back())};
          places.resize(block.size());
          values.resize(block.size());
          indices.read({block}, places.data());
          data.read({block}, values.data());
          progress.report(k, std::ssize(wanted));
        }
        const Index place = places[entry - block.begin];
        if (place < 0 || place >= line_length) {
          throw input_error(
              "{} is corrupt at position {}: it holds {}, and must be below {}. Write the file "
              "again.",
              indices.place(), entry, place, line_length);
        }
        visit(k, place, values[entry - block.begin]);
      }
    }
  }
};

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

// `lines_are_rows` is about the result. If not, a first pass counts each row's entries.
template <class T>
RowMatrix read_as(const Compressed& stored, const Indices& lines, const Indices& within,
                  bool lines_are_rows, const Progress& progress) {
  const std::vector<std::int32_t> place_of = places_among(within, stored.line_length);
  SparsePattern pattern{Indices((lines_are_rows ? lines : within).size() + 1), {}};
  std::vector<T> values;
  if (!lines.empty() && lines_are_rows) {
    // Pages that are reserved and never touched cost no memory.
    const Indices starts = stored.bounds(lines);
    values.reserve(starts.back() - starts.front());
    pattern.columns.reserve(values.capacity());
    stored.for_each_entry<T>(lines, progress, [&](Index line, Index place, T value) {
      if (place_of[place] < 0) return;
      ++pattern.offsets[line + 1];
      pattern.columns.push_back(place_of[place]);
      values.push_back(value);
    });
    std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  } else if (!lines.empty()) {
    stored.for_each_entry<T>(lines, progress.between(0, 0.5),
                             [&](Index /*line*/, Index place, T /*value*/) {
                               if (place_of[place] >= 0) ++pattern.offsets[place_of[place] + 1];
                             });
    std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
    values.resize(pattern.offsets.back());
    pattern.columns.resize(values.size());
    Indices next = pattern.offsets;
    stored.for_each_entry<T>(
        lines, progress.between(0.5, 1), [&](Index line, Index place, T value) {
          if (place_of[place] < 0) return;
          pattern.columns.at(next[place_of[place]]) = static_cast<std::int32_t>(line);
          values[next[place_of[place]]++] = value;
        });
  }
  sort_rows(pattern, values);
  return RowMatrix::sparse(std::ssize(lines_are_rows ? within : lines), std::move(pattern),
                           std::move(values));
}

}  // namespace

StoredMatrix sparse_array(const hdf5::Node& group, const Indices& shape, bool by_row) {
  if (shape.size() != 2 || std::ranges::min(shape) < 0 ||
      std::ranges::max(shape) > std::numeric_limits<std::int32_t>::max()) {
    throw input_error(
        "{} needs a shape of two sides, each below 2^31, and has ({}). Write the file again.",
        group.place(), fmt::join(shape, ", "));
  }
  const Compressed stored{group.child("data"), group.child("indices"), group.child("indptr"),
                          shape[by_row ? 0 : 1], shape[by_row ? 1 : 0]};
  const Index count = stored.data.checked_size();
  if (stored.pointers.shape() != Indices{stored.lines + 1} ||
      stored.indices.shape() != Indices{count} || stored.data.shape() != Indices{count}) {
    throw input_error(
        "{} is corrupt: its shape of {} by {} needs {} entries in indptr and it has {}; data and "
        "indices have {} and {}. Write the file again.",
        group.place(), shape[0], shape[1], stored.lines + 1, stored.pointers.size(), count,
        stored.indices.size());
  }
  const bool wide = stored.data.kind() == hdf5::ValueKind::real && stored.data.value_bytes() > 4;
  return {shape[0],
          shape[1],
          fmt::format("{} {}", by_row ? "CSR" : "CSC", value_type_name(stored.data)),
          wide ? 8 : 4,
          count,
          [stored, by_row](const Indices& rows, const Indices& columns, bool transposed,
                           const Progress& progress) {
            return in_least_precision(stored.data, [&](bool in_double) {
              return (in_double ? read_as<double> : read_as<float>)(stored, by_row ? rows : columns,
                                                                    by_row ? columns : rows,
                                                                    by_row != transposed, progress);
            });
          }};
}

}  // namespace cosift
