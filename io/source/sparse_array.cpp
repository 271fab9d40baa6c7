#include "io/source/sparse_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/base/error.h"
#include "io/source/dense_array.h"
#include "io/source/sparse_rows.h"

namespace cosift {

namespace {

constexpr Index block_entries = Index{1} << 20;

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
          block = {entry, std::min(entry + block_entries, starts.back())};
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

// `lines_are_rows` is about the result.
template <class T>
RowMatrix read_sparse_as(const Compressed& stored, const Indices& lines, const Indices& within,
                         bool lines_are_rows, const Progress& progress) {
  const std::vector<std::int32_t> place_of = places_among(within, stored.line_length);
  const auto for_each_entry = [&](const Progress& shown, auto visit) {
    if (lines.empty()) return;
    stored.for_each_entry<T>(lines, shown, [&](Index line, Index stored_place, T value) {
      const Index place = place_of[stored_place];
      if (place >= 0) visit(lines_are_rows ? line : place, lines_are_rows ? place : line, value);
    });
  };
  if (!lines_are_rows)
    return sparse_from_entries<T>(std::ssize(within), std::ssize(lines), progress, for_each_entry);
  const Indices starts = lines.empty() ? Indices{0} : stored.bounds(lines);
  return sparse_from_rows<T>(std::ssize(lines), std::ssize(within), starts.back() - starts.front(),
                             progress, for_each_entry);
}

}  // namespace

StoredMatrix sparse_array(const hdf5::Node& group, const Indices& shape, bool by_row,
                          const std::string& indices, const std::string& pointers) {
  if (shape.size() != 2 || std::ranges::min(shape) < 0 ||
      std::ranges::max(shape) > std::numeric_limits<std::int32_t>::max()) {
    throw input_error(
        "{} needs a shape of two sides, each below 2^31, and has ({}). Write the file again.",
        group.place(), fmt::join(shape, ", "));
  }
  const Compressed stored{group.child("data"), group.child(indices), group.child(pointers),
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
              return (in_double ? read_sparse_as<double>
                                : read_sparse_as<float>)(stored, by_row ? rows : columns,
                                                         by_row ? columns : rows,
                                                         by_row != transposed, progress);
            });
          }};
}

}  // namespace cosift
