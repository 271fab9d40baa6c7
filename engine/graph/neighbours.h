#pragma once

#include <span>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/parallel/communicator.h"

namespace cosift {

struct Neighbour {
  double distance;  ///< Squared.
  Index sample;

  auto operator<=>(const Neighbour&) const = default;
};

/// The same number of neighbours for each of some samples: nearest first, and of equally near ones
/// the lower index first. A sample is not its own neighbour.
struct Neighbours {
  Index count = 0;
  std::vector<Neighbour> all;

  Index samples() const { return std::ssize(all) / count; }
  std::span<const Neighbour> of(Index i) const { return std::span(all).subspan(i * count, count); }
};

/// Collective. For this rank's rows of `points`, the nearest among all ranks' rows, by k-d trees.
/// No rank holds all points. Suits a few dimensions.
Neighbours nearest_in_tree(const Communicator& comm, const RowMajorMatrix& points, Index count);

/// For all samples, from their matrix of dot products. Suits few samples of any dimension.
Neighbours nearest_by_gram(const Matrix& gram, Index count);

}  // namespace cosift
