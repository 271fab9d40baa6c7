#include "engine/evaluate/neighbour_vote.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/base/folds.h"
#include "engine/evaluate/even_choice.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/moments.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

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

}  // namespace

double score_by_neighbours(const TrainingSet& labelled, const Indices& features) {
  constexpr Index most_voting = 2000;
  const Communicator& comm = labelled.samples.comm;
  const TrainingSet few =
      labelled.subset(even_sample(comm, labelled.outcome.labels, most_voting, labelled.seed));
  const std::vector<int> labels = comm.from_root(comm.gather(std::span(few.outcome.labels)));
  if (labels.size() < 2) return NAN;
  const Samples chosen = few.samples.with_features(features);
  const Vector means = column_moments(chosen).mean;
  const Design design{chosen, chosen.features, means, Vector::Ones(means.size())};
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

}  // namespace cosift
