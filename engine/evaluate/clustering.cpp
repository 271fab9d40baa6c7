#include "engine/evaluate/clustering.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/base/folds.h"
#include "engine/evaluate/matching.h"
#include "engine/evaluate/neighbour_vote.h"
#include "engine/matrix/moments.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/kmeans.h"

namespace cosift {

namespace {

constexpr Index runs = 20;
constexpr Index most_clustered = 5000;

Design centred(const Samples& samples) {
  const ColumnMoments moments = column_moments(samples);
  const double scale = moments.deviation.maxCoeff();
  return {samples, samples.features, moments.mean,
          Vector::Constant(moments.mean.size(), scale > 0 ? scale : 1)};
}

}  // namespace

ClusterScore score_clustering(const TrainingSet& labelled, const Indices& features,
                              StopToken stop) {
  const Communicator& comm = labelled.samples.comm;
  const TrainingSet scored = labelled.subset(
      subsample(comm, labelled.samples.local_count(), most_clustered, labelled.seed));
  const Design design = centred(scored.samples.with_features(features));
  ClusterScore score;
  Array accuracies(runs);
  Index run = 0;
  for (const Clustering& clustering :
       kmeans(design, scored.outcome.class_count(), runs, scored.seed, stop)) {
    Contingency table(scored.outcome.class_count(),
                      std::vector<double>(scored.outcome.class_count()));
    for (std::size_t i = 0; i < scored.outcome.labels.size(); ++i)
      ++table[clustering.cluster_of[i]][scored.outcome.labels[i]];
    for (std::vector<double>& row : table) comm.sum(row);
    accuracies[run++] = best_matching(table) / real(design.samples());
    score.nmi += normalised_mutual_information(table) / runs;
  }
  score.accuracy = accuracies.mean();
  score.deviation = std::sqrt((accuracies - score.accuracy).square().sum() / (runs - 1));
  score.best = accuracies.maxCoeff();
  score.by_neighbours = score_by_neighbours(labelled, features);
  return score;
}

std::vector<int> cluster_samples(const Samples& samples, Index clusters, std::uint64_t seed,
                                 StopToken stop) {
  const Design design = centred(samples);
  const Design few = design.subset(subsample(samples.comm, samples.local_count(),
                                             std::max(most_clustered, 10 * clusters), seed));
  const Clustering found =
      kmeans_from(design, tightest(kmeans(few, clusters, runs, seed, stop)).centres, stop);
  std::vector<int> cluster_of = samples.comm.gather(std::span(found.cluster_of));
  int number = 0;
  for (const Indices& members : members_of(cluster_of)) {
    for (const Index i : members) cluster_of[i] = number;
    ++number;
  }
  return cluster_of;
}

Indices scored_sizes(Index top) {
  constexpr Index step = 5;
  Indices sizes;
  for (Index size = step; size < top; size += step) sizes.push_back(size);
  sizes.push_back(top);
  return sizes;
}

}  // namespace cosift
