#pragma once

#include <utility>
#include <vector>

#include "tests/support/fixtures.h"

namespace cosift::test {

/// As CSR in float32, as counts of cells are stored.
inline RowMatrix sparse_floats(const Matrix& x) {
  const RowMatrix wide = distribute_sparse(Communicator::self(), x).matrix;
  SparsePattern pattern(x.cols());
  for (Index i = 0; i < x.rows(); ++i) {
    wide.for_each_stored(i, [&](Index j, double /*value*/) { pattern.add(j); });
    pattern.end_row();
  }
  const auto values = wide.values<double>();
  return RowMatrix::sparse(std::move(pattern), std::vector<float>(values.begin(), values.end()));
}

}  // namespace cosift::test
