#pragma once

#include <cstdint>
#include <vector>

#include "engine/cohort/training_set.h"
#include "engine/matrix/samples.h"
#include "engine/parallel/stop_token.h"

namespace cosift {

/// How well k-means on some features recovers the classes, over 20 runs.
struct ClusterScore {
  double accuracy = 0;  ///< The mean.
  double deviation = 0;
  double best = 0;
  double nmi = 0;
  double by_neighbours = NAN;
};

/// Collective. With as many clusters as classes, on at most 5,000 of the samples.
ClusterScore score_clustering(const TrainingSet& labelled, const Indices& features,
                              StopToken stop = {});

/// Collective. The cluster, from 0 in order of appearance, of every sample; on the root.
std::vector<int> cluster_samples(const Samples& samples, Index clusters, std::uint64_t seed,
                                 StopToken stop = {});

/// 5, 10, … and `top` itself.
Indices scored_sizes(Index top);

}  // namespace cosift
