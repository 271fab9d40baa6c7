#pragma once

#include <span>
#include <vector>

#include "engine/base/algebra.h"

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

/// For some rows of `points`, the nearest among all rows, by a k-d tree. Suits a few dimensions.
Neighbours nearest_in_tree(const RowMajorMatrix& points, Range rows, Index count);

/// For all samples, from their matrix of dot products. Suits few samples of any dimension.
Neighbours nearest_by_gram(const Matrix& gram, Index count);

}  // namespace cosift
