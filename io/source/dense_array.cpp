#include "io/source/dense_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/base/error.h"

namespace cosift {
namespace {

constexpr Index block_values = Index{1} << 20;

// Groups rising indices by the stretch of `length` that each falls in.
std::vector<Range> group_by_stretch(const Indices& indices, Index length) {
  std::vector<Range> groups;
  for (auto first = indices.begin(); first != indices.end();) {
    const auto last = std::lower_bound(first, indices.end(), (*first / length + 1) * length);
    groups.push_back({first - indices.begin(), last - indices.begin()});
    first = last;
  }
  return groups;
}

Range extent(const Indices& indices, Range group) {
  return {indices[group.begin], indices[group.end - 1] + 1};
}

// Blocks are whole chunks, so that none is decompressed twice.
std::pair<Index, Index> block_shape(const hdf5::Node& array) {
  const Index width = array.shape()[1];
  Indices chunk = array.chunk_shape();
  if (chunk.empty()) chunk = {1, width};
  const Index columns =
      std::min(width, chunk[1] * std::max<Index>(1, block_values / (chunk[0] * chunk[1])));
  return {chunk[0] * std::max<Index>(1, block_values / (chunk[0] * columns)), columns};
}

template <class T>
RowMatrix read_dense_as(const hdf5::Node& array, const Indices& rows, const Indices& columns,
                        bool transposed, const Progress& progress) {
  const Index height = std::ssize(rows);
  const Index width = std::ssize(columns);
  RowMatrix matrix =
      transposed ? RowMatrix::allocate<T>(width, height) : RowMatrix::allocate<T>(height, width);
  T* const out = matrix.values<T>().data();
  const auto [block_rows, block_columns] = block_shape(array);
  const std::vector<Range> column_groups = group_by_stretch(columns, block_columns);
  std::vector<T> block;
  for (const Range row_group : group_by_stretch(rows, block_rows)) {
    const Range down = extent(rows, row_group);
    for (const Range column_group : column_groups) {
      const Range across = extent(columns, column_group);
      if (!transposed && down.size() == row_group.size() && across.size() == width &&
          column_groups.size() == 1) {
        array.read({down, across}, out + row_group.begin * width);
        continue;
      }
      block.resize(down.size() * across.size());
      array.read({down, across}, block.data());
      for (Index i = row_group.begin; i < row_group.end; ++i) {
        const T* const row = &block[(rows[i] - down.begin) * across.size()];
        for (Index j = column_group.begin; j < column_group.end; ++j) {
          out[transposed ? j * height + i : i * width + j] = row[columns[j] - across.begin];
        }
      }
    }
    progress.report(row_group.end, height);
  }
  return matrix;
}

}  // namespace

StoredMatrix dense_array(const hdf5::Node& array) {
  const auto kind = array.kind();
  if (kind == hdf5::ValueKind::text || kind == hdf5::ValueKind::other ||
      array.shape().size() != 2) {
    throw input_error("{} is not a matrix of numbers. Save the expression values there.",
                      array.place());
  }
  array.checked_size();
  return {array.shape()[0],
          array.shape()[1],
          "dense " + value_type_name(array),
          kind == hdf5::ValueKind::real && array.value_bytes() > 4 ? 8 : 4,
          {},
          [array](const Indices& rows, const Indices& columns, bool transposed,
                  const Progress& progress) {
            return in_least_precision(array, [&](bool wide) {
              return (wide ? read_dense_as<double> : read_dense_as<float>)(array, rows, columns,
                                                                           transposed, progress);
            });
          },
          hdf5::is_thread_safe()};
}

std::string value_type_name(const hdf5::Node& array) {
  return fmt::format("{}{}", array.kind() == hdf5::ValueKind::real ? "float" : "int",
                     8 * array.value_bytes());
}

RowMatrix in_least_precision(const hdf5::Node& array, const std::function<RowMatrix(bool)>& read) {
  const bool real = array.kind() == hdf5::ValueKind::real;
  if (!real || array.value_bytes() <= 4) {
    RowMatrix matrix = read(false);
    const auto is_exact = [](float value) { return std::abs(value) < 0x1p24F; };
    if (real || std::ranges::all_of(matrix.values<float>(), is_exact)) return matrix;
  }
  return read(true);
}

}  // namespace cosift
