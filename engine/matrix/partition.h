#pragma once

#include <cstdint>

#include "engine/base/algebra.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// Collective. The positions of this rank's samples among all.
Range local_range(const Communicator& comm, Index local_count);

/// Collective. The rows of all samples, from each rank's own.
Matrix gather_samples(const Communicator& comm, const Matrix& local);

/// Collective. A'B over all samples, for two thin matrices of this rank's rows.
Matrix summed_product(const Communicator& comm, const Matrix& a, const Matrix& b);

/// Collective. This rank's part of `most` samples drawn from all, or of all if there are no more,
/// as rising positions in its own list.
Indices subsample(const Communicator& comm, Index local_count, Index most, std::uint64_t seed);

}  // namespace cosift
