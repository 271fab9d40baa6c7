#include "io/cohort/loading.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

namespace {

// A vector pass that clears nearly every file without looking at single cells.
bool is_surely_finite(const RowMatrix& matrix) {
  const std::vector<double> ones(matrix.rows(), 1);
  std::vector<double> sums(matrix.columns());
  std::vector<double> squares(matrix.columns());
  kernels::add_moments(matrix.view(sequence(matrix.rows())), ones.data(), sums.data(),
                       squares.data());
  return std::ranges::all_of(squares,
                             [](double sum) { return sum < largest_value * largest_value; });
}

// Values that loading turns into gaps.
bool has_unusable(const RowMatrix& matrix) {
  bool found = false;
  for (Index i = 0; i < matrix.rows() && !found; ++i) {
    matrix.for_each_stored(
        i, [&](Index /*column*/, double value) { found |= std::abs(value) >= largest_value; });
  }
  return found;
}

// Cells of one bad kind, and the first of them as row × features + feature.
struct BadCells {
  Index count = 0;
  Index first = std::numeric_limits<Index>::max();
  double first_value = 0;

  void add(Index cell, double value) {
    ++count;
    if (cell < first) first_value = value;
    first = std::min(first, cell);
  }

  // Collective. `message` has places for the file, the count, the sample, the gene and the value.
  void refuse(const Communicator& world, const Communicator& team, const InputFile& file,
              std::string_view noun, std::string_view message) const {
    const Index total = team.sum(count);
    const Index cell = team.min(first);
    const double value = team.sum(cell == first ? first_value : 0.0);
    const Index width = file.source().features();
    world.on_root([&] {
      if (total == 0) return;
      throw input_error(fmt::runtime(message), file.path(), counted(total, noun),
                        file.sample_names()[cell / width], file.feature_names()[cell % width],
                        value);
    });
  }
};

// Whether a logarithm can be taken of every value of a row. It has no branch, for speed.
bool is_loggable(const RowMatrix& matrix, Index row) {
  int faults = 0;
  matrix.with_row(row, [&]<class T>(std::span<T> values) {
    const auto limit =
        static_cast<T>(std::min<double>(largest_value, std::numeric_limits<T>::max()));
    for (const T value : values) faults += int{!(value >= 0)} + int{!(value < limit)};
  });
  return faults == 0;
}

std::vector<double> row_totals(const RowMatrix& matrix) {
  std::vector<double> totals(matrix.rows());
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.with_row(i, [&](auto values) {
      // Gaps are rare, and looking for them first would slow every row.
      totals[i] = std::accumulate(values.begin(), values.end(), 0.0);
      if (std::isfinite(totals[i])) return;
      totals[i] = 0;
      for (const double value : values) totals[i] += std::isfinite(value) ? value : 0;
    });
  }
  return totals;
}

std::vector<double> streamed_totals(const Source& source, const Indices& rows,
                                    const Indices& features, const Scratch* scratch) {
  std::vector<double> totals;
  for (const Range block : row_blocks(source, {0, std::ssize(rows)}, scratch)) {
    std::ranges::copy(row_totals(source.read(pick(rows, sequence(block)), features)),
                      std::back_inserter(totals));
  }
  return totals;
}

// A mean leaves missing values out; a sum with one is missing.
template <class T>
RowMatrix combined(const RowMatrix& matrix, const Loading& loading) {
  const Index width = loading.columns();
  std::vector<double> sizes(width);
  for (const Index target : loading.targets) ++sizes[target];
  const RowMatrix dense = RowMatrix::allocate<T>(matrix.is_sparse() ? 0 : matrix.rows(), width);
  SparsePattern pattern(width);
  std::vector<T> values;
  if (matrix.is_sparse()) {
    values.reserve(matrix.stored_count({0, matrix.rows()}));
    pattern.reserve(static_cast<Index>(values.capacity()));
  }
  std::vector<double> sums(width);
  std::vector<double> gaps(width);
  // A bit for each column that a row has, which gives them in order without a look at the others.
  std::vector<std::uint64_t> present(width / 64 + 1);
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.for_each_stored(i, [&](Index source, double value) {
      const Index j = loading.targets[source];
      (std::isnan(value) ? gaps : sums)[j] += std::isnan(value) ? 1 : value;
      present[j / 64] |= std::uint64_t{1} << j % 64;
    });
    const auto take = [&](Index j) {
      const double sum = std::exchange(sums[j], 0);
      const double missing = std::exchange(gaps[j], 0);
      return static_cast<T>(loading.average ? sum / (sizes[j] - missing) : missing > 0 ? NAN : sum);
    };
    if (!matrix.is_sparse()) {
      for (Index j = 0; j < width; ++j) dense.values<T>()[i * width + j] = take(j);
      continue;
    }
    for (Index word = 0; word < std::ssize(present); ++word) {
      for (std::uint64_t& bits = present[word]; bits != 0; bits &= bits - 1) {
        const Index j = 64 * word + std::countr_zero(bits);
        const T value = take(j);
        if (value == 0) continue;
        pattern.add(j);
        values.push_back(value);
      }
    }
    pattern.end_row();
  }
  return matrix.is_sparse() ? RowMatrix::sparse(std::move(pattern), std::move(values)) : dense;
}

// Over all of a file's features.
Index values_in_a_row(const Source& source) {
  return source.matrix.sparse_values ? *source.matrix.sparse_values / source.samples() + 1
                                     : source.features();
}

}  // namespace

Loading Loading::from_root(const Communicator& comm) const {
  return {comm.from_root(sources),     comm.from_root(targets),     comm.from_root(average),
          comm.from_root(transform),   comm.from_root(counted),     comm.from_root(allow_missing),
          comm.from_root(always_wide), comm.from_root(target_total)};
}

// Computed values are rounded to float only where memory matters, so that a small cohort gives
// the same result whichever type its file has. log-norm is the default for counts, and keeps to
// their type for speed.
bool is_widened(const Loading& loading, Index rows) {
  constexpr Index small_cells = Index{1} << 24;
  const bool computes = loading.transform == Transform::log2 ||
                        loading.transform == Transform::log_cpm ||
                        (loading.transform == Transform::log_norm && loading.always_wide) ||
                        loading.allow_missing || loading.columns() < std::ssize(loading.sources);
  return computes && (loading.always_wide || rows * std::ssize(loading.sources) <= small_cells);
}

RowMatrix read_raw(const Communicator& world, const InputFile& file, const Indices& my_rows,
                   const Loading& loading, const Progress& progress,
                   const std::shared_ptr<Scratch>& scratch) {
  const Source& source = file.source();
  const auto block = [&](Range some) {
    const double count = real(my_rows.size() + 1);
    return source.read(pick(my_rows, sequence(some)), loading.sources,
                       progress.between(real(some.begin) / count, real(some.end + 1) / count));
  };
  const Index row_bytes = std::min(values_in_a_row(source), std::ssize(loading.sources)) *
                          (source.matrix.value_bytes + 2);
  RowMatrix matrix;
  world.agree([&] {
    matrix = scratch ? RowMatrix::on_scratch(scratch, std::ssize(my_rows), row_bytes, block)
                     : source.read(my_rows, loading.sources, progress);
  });
  return matrix;
}

Samples load(const Communicator& world, const Communicator& team, const InputFile& file,
             const Indices& my_rows, Loading& loading, RowMatrix matrix) {
  const Source& source = file.source();
  const bool is_small = is_widened(loading, team.sum(std::ssize(my_rows)));
  std::vector<double> totals;
  BadCells huge;
  BadCells missing;
  BadCells negative;
  world.agree([&] {
    if (scales_samples(loading.transform)) {
      totals = loading.counted == loading.sources
                   ? row_totals(matrix)
                   : streamed_totals(source, my_rows, loading.counted, matrix.scratch().get());
    }
    if (loading.transform == Transform::none && is_surely_finite(matrix)) return;
    if (matrix.is_borrowed() && (loading.transform != Transform::none || has_unusable(matrix)))
      matrix = matrix.packed(sequence(matrix.rows()), sequence(matrix.columns()));
    for (Index i = 0; i < matrix.rows(); ++i) {
      if (is_loggable(matrix, i)) continue;
      matrix.for_each_stored(i, [&](Index j, auto& value) {
        if (!(std::abs(value) < largest_value)) {
          (std::isfinite(value) ? huge : missing)
              .add(my_rows[i] * source.features() + loading.sources[j], value);
          if (!std::isnan(value)) value = NAN;
        } else if (value < 0 && loading.transform != Transform::none) {
          negative.add(my_rows[i] * source.features() + loading.sources[j], value);
        }
      });
    }
  });
  huge.refuse(
      world, team, file, "value",
      fmt::format("'{{0}}' has {{1}} too large to compute with, the first {{4}} at sample '{{2}}', "
                  "gene '{{3}}'. Values must be below {} in size: correct or rescale them, or "
                  "write NA where they mark a gap.",
                  largest_value));
  if (!loading.allow_missing) {
    missing.refuse(world, team, file, "missing value",
                   "'{}' has {} (NaN or infinity), the first at sample '{}', gene '{}'. Add "
                   "⟦impute=mean⟧, or remove those samples or genes.");
  }
  negative.refuse(
      world, team, file, "negative value",
      "'{}' has {}, the first at sample '{}', gene '{}'. A logarithm needs counts or "
      "intensities: fit with ⟦transform=none⟧ on values that are already on a log scale.");

  if (loading.transform == Transform::log_cpm && loading.target_total == 0)
    loading.target_total = million;
  if (loading.transform == Transform::log_norm && loading.target_total == 0)
    loading.target_total = world.from_root(target_total_for(team.gather(std::span(totals))));
  const bool wide = team.sum(Index{matrix.is_double() ? 1 : 0}) > 0 || is_small;
  world.agree([&] {
    if (!loading.targets.empty() && loading.targets != sequence(matrix.columns())) {
      matrix = matrix.changed(2, [&](const RowMatrix& some) {
        return wide ? combined<double>(some, loading) : combined<float>(some, loading);
      });
    }
    if (wide) matrix = matrix.widened();
    for (Index i = 0; i < matrix.rows() && loading.transform != Transform::none; ++i) {
      const double scale = totals.empty()  ? 1
                           : totals[i] > 0 ? loading.target_total / totals[i]
                                           : 0;
      take_logarithms(matrix, i, scale);
    }
  });
  return Samples::all_of(team, matrix);
}

std::vector<Range> row_blocks(const Source& source, Range rows, const Scratch* scratch) {
  const Index block_values = scratch != nullptr ? scratch->block_bytes / 8 : Index{1} << 24;
  const Index height = std::max<Index>(1, block_values / values_in_a_row(source));
  std::vector<Range> blocks;
  for (Index first = rows.begin; first < rows.end; first += height)
    blocks.push_back({first, std::min(first + height, rows.end)});
  return blocks;
}

ValueCounts count_values(const Communicator& comm, const Source& source, const Progress& progress) {
  const Index features = source.features();
  const Range mine = comm.share_of(source.samples());
  std::vector<double> least(features, INFINITY);
  std::vector<double> negated_most(features, INFINITY);
  const auto see = [&](Index j, double value) {
    least[j] = std::min(least[j], value);
    negated_most[j] = std::min(negated_most[j], -value);
  };
  Indices stored(features);
  Index missing = 0;
  comm.agree([&] {
    for (const Range rows : row_blocks(source, mine)) {
      const RowMatrix block = source.read(sequence(rows), sequence(features));
      for (Index i = 0; i < block.rows(); ++i) {
        block.for_each_stored(i, [&](Index j, double value) {
          ++stored[j];
          std::isfinite(value) ? see(j, value) : void(++missing);
        });
      }
      progress.report(rows.end - mine.begin, mine.size());
    }
  });
  for (const Index j : where(features, [&](Index k) { return stored[k] < mine.size(); })) see(j, 0);
  comm.min(least);
  comm.min(negated_most);
  return {comm.sum(missing),
          std::ssize(where(features, [&](Index j) { return least[j] >= -negated_most[j]; }))};
}

}  // namespace cosift
