#include "io/input/input_file.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/error.h"

namespace cosift {
namespace {

// Beyond this, sums of squares could overflow.
constexpr double largest_value = 1e140;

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

template <class Visit>
void for_each_cell(const RowMatrix& matrix, Visit visit) {
  const Indices columns = sequence(matrix.columns());
  std::vector<double> row(columns.size());
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.read(i, columns, row.data());
    for (const Index j : columns) visit(i, j, row[j]);
  }
}

}  // namespace

InputFile::InputFile(Communicator comm, std::string path)
    : comm_(std::move(comm)), path_(std::move(path)) {
  comm_.agree([&] {
    source_ = open_source(path_);
    if (!comm_.is_root()) return;
    sample_names_ = source_->sample_names();
    feature_names_ = source_->feature_names();
  });
}

Samples InputFile::read(const Indices& rows, const Indices& columns,
                        const Progress& progress) const {
  const Indices my_rows = pick(rows, sequence(comm_.share_of(std::ssize(rows))));
  RowMatrix matrix;
  comm_.agree([&] { matrix = source_->read(my_rows, columns, progress); });
  require_finite(matrix, my_rows, columns);
  return Samples::all_of(comm_, matrix);
}

void InputFile::require_finite(const RowMatrix& matrix, const Indices& my_rows,
                               const Indices& columns) const {
  const Index width = source_->features();
  Index count = 0;
  Index first = std::numeric_limits<Index>::max();
  if (!is_surely_finite(matrix)) {
    for_each_cell(matrix, [&](Index i, Index j, double value) {
      if (std::abs(value) < largest_value) return;
      ++count;
      first = std::min(first, my_rows[i] * width + columns[j]);
    });
  }
  count = comm_.sum(count);
  if (count == 0) return;
  first = comm_.min(first);
  comm_.on_root([&] {
    throw input_error(
        "'{}' has {} (NaN or infinity), the first at sample '{}', gene '{}'. Impute them, or "
        "remove those samples or genes.",
        path_, counted(count, "missing value"), sample_names_[first / width],
        feature_names_[first % width]);
  });
}

ValueCounts count_values(const InputFile& file, const Progress& progress) {
  constexpr Index block_values = Index{1} << 25;
  const Communicator& comm = file.comm();
  const Index features = file.source().features();
  const Range mine = comm.share_of(file.source().samples());
  const Index block_rows = std::max<Index>(1, block_values / features);
  std::vector<double> least(features, INFINITY);
  std::vector<double> negated_most(features, INFINITY);
  Index missing = 0;
  comm.agree([&] {
    for (Index first = mine.begin; first < mine.end; first += block_rows) {
      const Range rows{first, std::min(first + block_rows, mine.end)};
      for_each_cell(file.source().read(sequence(rows), sequence(features), {}),
                    [&](Index /*row*/, Index j, double value) {
                      if (!std::isfinite(value)) {
                        ++missing;
                        return;
                      }
                      least[j] = std::min(least[j], value);
                      negated_most[j] = std::min(negated_most[j], -value);
                    });
      progress.report(rows.end - mine.begin, mine.size());
    }
  });
  comm.min(least);
  comm.min(negated_most);
  return {comm.sum(missing),
          std::ssize(where(features, [&](Index j) { return least[j] >= -negated_most[j]; }))};
}

}  // namespace cosift
