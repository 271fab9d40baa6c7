#include "engine/matrix/moments.h"

namespace cosift {

Indices ColumnMoments::varying() const {
  return where(deviation.size(), [&](Index j) { return deviation[j] > 0; });
}

ColumnMoments column_moments(const Samples& samples) {
  const Communicator& comm = samples.comm;
  const Index columns = samples.matrix.columns();
  const auto count = static_cast<double>(comm.sum(samples.local_count()));

  // Sums about the first sample keep their digits when a mean dwarfs its deviation, and are
  // exactly zero for a constant column.
  const auto owner = static_cast<int>(comm.min(samples.rows.empty() ? comm.size() : comm.rank()));
  Vector origin(columns);
  if (comm.rank() == owner) samples.matrix.read(samples.rows[0], sequence(columns), origin.data());
  comm.broadcast(entries(origin), owner);

  Matrix sums = Matrix::Zero(columns, 2);
  const Vector ones = Vector::Ones(samples.local_count());
  kernels::add_moments(samples.matrix.view(samples.rows, origin.data()), ones.data(),
                       sums.col(0).data(), sums.col(1).data());
  comm.sum(entries(sums));

  const Array offset = sums.col(0) / count;
  const Vector deviation = (sums.col(1).array() / count - offset.square()).max(0).sqrt();
  ColumnMoments moments{origin + offset.matrix(), Vector::Zero(columns)};
  moments.deviation(samples.features) = deviation(samples.features);
  return moments;
}

}  // namespace cosift
