#include "engine/matrix/integer/sample_table.h"

#include <algorithm>
#include <type_traits>

#include "engine/matrix/row_matrix.h"

namespace cosift {

SampleTable::SampleTable(Index rows, Index columns, bool is_single)
    : rows_(rows),
      columns_(columns),
      is_single_(is_single),
      values_(allocate_bytes(rows * columns * (is_single ? sizeof(float) : sizeof(double)))) {}

SampleTable::SampleTable(const Matrix& values) : SampleTable(values.rows(), values.cols(), false) {
  set({0, rows_}, values);
}

std::vector<Range> SampleTable::stretches() const {
  constexpr Index values_at_once = 4096;
  const Index height = row_multiple * (values_at_once / row_multiple / (columns_ + 1) + 1);
  std::vector<Range> all;
  for (Index first = 0; first < rows_; first += height)
    all.push_back({first, std::min(first + height, rows_)});
  return all;
}

// Calls `visit` with each stored part that begins among the rows, and its place among them.
template <class Visit>
void SampleTable::for_each_part(Range rows, Visit visit) const {
  const auto as = [&]<class T>(T* values) {
    for (Index first = rows.begin; first < rows.end; first += row_multiple) {
      visit(Eigen::Map<Eigen::MatrixX<T>>(values + first * columns_,
                                          std::min(row_multiple, rows_ - first), columns_),
            first - rows.begin);
    }
  };
  is_single_ ? as(static_cast<float*>(values_.get())) : as(static_cast<double*>(values_.get()));
}

// Column by column, which is quicker than Eigen's copy of a block.
Matrix SampleTable::get(Range rows) const {
  Matrix values(rows.size(), columns_);
  for_each_part(rows, [&](const auto& part, Index place) {
    for (Index k = 0; k < columns_; ++k)
      std::copy_n(part.col(k).data(), part.rows(), &values(place, k));
  });
  return values;
}

void SampleTable::set(Range rows, const Matrix& values) {
  for_each_part(rows, [&](auto part, Index place) {
    for (Index k = 0; k < columns_; ++k)
      std::copy_n(&values(place, k), part.rows(), part.col(k).data());
  });
}

Matrix SampleTable::pick(const Indices& positions) const {
  Matrix values(std::ssize(positions), columns_);
  for (Index k = 0; k < values.rows(); ++k) {
    const Index within = positions[k] % row_multiple;
    for_each_part({positions[k] - within, positions[k] + 1},
                  [&](const auto& part, Index /*place*/) {
                    values.row(k) = part.row(within).template cast<double>();
                  });
  }
  return values;
}

}  // namespace cosift
