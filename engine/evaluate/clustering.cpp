#include "engine/evaluate/clustering.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/base/folds.h"
#include "engine/evaluate/even_choice.h"
#include "engine/evaluate/matching.h"
#include "engine/matrix/gram.h"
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

// The share of a tied vote that goes to sample i's own class. All samples as near as the last
// voter vote too, so that the order of equal samples plays no part.
double credit_of(Index i, const Matrix& gram, const Vector& squares, const std::vector<int>& labels,
                 int classes) {
  constexpr Index voters = 5;
  Vector distances = squares - 2 * gram.col(i);
  distances[i] = INFINITY;
  std::vector<double> nearest(std::min(voters, gram.rows() - 1));
  std::ranges::partial_sort_copy(entries(distances), nearest);
  const double reach = nearest.back() + 1e-9 * squares.mean();
  Indices votes(classes);
  for (Index j = 0; j < gram.rows(); ++j) {
    if (distances[j] <= reach) ++votes[labels[j]];
  }
  const Index most = std::ranges::max(votes);
  return votes[labels[i]] == most ? 1 / real(std::ranges::count(votes, most)) : 0;
}

// Collective.
double score_by_neighbours(const TrainingSet& labelled, const Indices& features) {
  constexpr Index most_voting = 2000;
  const Communicator& comm = labelled.samples.comm;
  const TrainingSet few =
      labelled.subset(even_sample(comm, labelled.outcome.labels, most_voting, labelled.seed));
  const std::vector<int> labels = comm.from_root(comm.gather(std::span(few.outcome.labels)));
  if (labels.size() < 2) return NAN;
  const Design design = centred(few.samples.with_features(features));
  const Matrix gram = sample_gram(design, Vector::Ones(design.columns()));
  const Vector squares = gram.diagonal();
  const std::vector<Indices> classes = members_of(labels);
  const Range mine = local_range(comm, few.samples.local_count());
  double credit = 0;
  for (const Indices& members : classes) {
    for (const Index i : members) {
      if (i >= mine.begin && i < mine.end)
        credit +=
            credit_of(i, gram, squares, labels, few.outcome.class_count()) / real(members.size());
    }
  }
  return comm.sum(credit) / real(classes.size());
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
