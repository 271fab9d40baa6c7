#pragma once

#include <utility>
#include <vector>

#include "tests/support/fixtures.h"

namespace cosift::test {

/// As CSR in float32, as counts of cells are stored.
inline RowMatrix sparse_floats(const Matrix& x) {
  const RowMatrix wide = distribute_sparse(Communicator::self(), x).matrix;
  const kernels::Rows stored = wide.view({});
  const auto values = wide.values<double>();
  SparsePattern pattern{{stored.offsets, stored.offsets + x.rows() + 1},
                        {stored.indices, stored.indices + values.size()}};
  return RowMatrix::sparse(x.cols(), std::move(pattern),
                           std::vector<float>(values.begin(), values.end()));
}

}  // namespace cosift::test
