#include "engine/matrix/partition.h"

#include <numeric>
#include <vector>

#include "engine/base/random.h"

namespace cosift {

Range local_range(const Communicator& comm, Index local_count) {
  const Indices counts = comm.counts_of(local_count);
  const Index first = std::reduce(counts.begin(), counts.begin() + comm.rank());
  return {first, first + local_count};
}

Matrix gather_samples(const Communicator& comm, const Matrix& local) {
  const RowMajorMatrix mine = local;
  const std::vector<double> all = comm.all_gather(entries(mine));
  const Index rows = local.cols() > 0 ? std::ssize(all) / local.cols() : comm.sum(local.rows());
  return Eigen::Map<const RowMajorMatrix>(all.data(), rows, local.cols());
}

Matrix summed_product(const Communicator& comm, const Matrix& a, const Matrix& b) {
  Matrix product = a.transpose().lazyProduct(b);
  comm.sum(entries(product));
  return product;
}

Indices subsample(const Communicator& comm, Index local_count, Index most, std::uint64_t seed) {
  const Range mine = local_range(comm, local_count);
  const Index total = comm.sum(local_count);
  if (total <= most) return sequence(local_count);
  // One sample from each of `most` equal stretches.
  const RandomTable random(seed, Stream::subsamples);
  Indices positions;
  for (Index k = 0; k < most; ++k) {
    const Range stretch = block_of(total, most, k);
    const Index drawn = stretch.begin + random.below(stretch.size(), k);
    if (drawn >= mine.begin && drawn < mine.end) positions.push_back(drawn - mine.begin);
  }
  return positions;
}

}  // namespace cosift
