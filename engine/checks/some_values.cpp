#include "engine/checks/some_values.h"

#include <algorithm>
#include <cmath>

#include "engine/matrix/partition.h"

namespace cosift {

Indices evenly_spaced(const Indices& positions, Index most) {
  const Index count = std::min(most, std::ssize(positions));
  Indices spaced;
  for (Index k = 0; k < count; ++k) spaced.push_back(positions[k * std::ssize(positions) / count]);
  return spaced;
}

Matrix values_on_root(const Samples& samples, const Indices& positions, const Indices& genes) {
  const Communicator& comm = samples.comm;
  const Range range = local_range(comm, samples.local_count());
  const Indices columns = comm.from_root(genes);
  Indices mine = comm.from_root(positions);
  std::erase_if(mine, [&](Index i) { return i < range.begin || i >= range.end; });
  Matrix local(columns.size(), mine.size());
  for (Index k = 0; k < local.cols(); ++k)
    samples.matrix.read(samples.rows[mine[k] - range.begin], columns, local.col(k).data());
  if (comm.size() == 1) return local;
  const std::vector<double> all = comm.gather(entries(local));
  return Eigen::Map<const Matrix>(all.data(), local.rows(),
                                  comm.is_root() ? std::ssize(positions) : 0);
}

double median_of(std::vector<double> values) {
  if (values.empty()) return NAN;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace cosift
