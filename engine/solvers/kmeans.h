#pragma once

#include <cstdint>
#include <vector>

#include "engine/matrix/design.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

struct Clustering {
  std::vector<int> cluster_of;  ///< For this rank's samples.
  Matrix centres;               ///< A column a cluster.
  double spread = 0;            ///< The sum of squared distances to the centres.
};

/// Collective. `runs` runs of k-means from k-means++ starts, sharing their passes over X. Ties go
/// to the lower cluster, and differences of rounding are ties.
std::vector<Clustering> kmeans(const Design& design, Index clusters, Index runs, std::uint64_t seed,
                               StopToken stop = {});

/// Collective. One run from the given centres.
Clustering kmeans_from(const Design& design, const Matrix& centres, StopToken stop = {});

/// The run with the least spread.
Clustering tightest(std::vector<Clustering> runs);

}  // namespace cosift
