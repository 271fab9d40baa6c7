#include "engine/solvers/kmeans.h"

#include <utility>

#include "engine/base/random.h"
#include "engine/base/ranking.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

constexpr Index most_rounds = 100;
constexpr double rounding = 1e-9;

Vector squared_lengths(const Design& design) {
  Vector lengths(design.local_samples());
  Vector sample(design.columns());
  for (Index i = 0; i < lengths.size(); ++i) {
    design.copy_block({i, i + 1}, {0, design.columns()}, sample.data());
    lengths[i] = sample.squaredNorm();
  }
  return lengths;
}

// ‖x − c‖² − ‖x‖², a column a centre.
Matrix partial_distances(const Design& design, const Matrix& centres) {
  Matrix distances = design.times(-2 * centres);
  distances.rowwise() += centres.colwise().squaredNorm();
  return distances;
}

// The first position at which the running sum passes a share of the total.
Index draw(const Vector& weights, double share) {
  double left = share * weights.sum();
  Index i = 0;
  while (i + 1 < weights.size() && (left -= weights[i]) > 0) ++i;
  return i;
}

std::vector<Clustering> spread_starts(const Design& design, Index clusters, Index runs,
                                      std::uint64_t seed, StopToken stop) {
  const Communicator& comm = design.comm();
  const Range mine = local_range(comm, design.local_samples());
  const RandomTable random(seed, Stream::cluster_starts);
  const Vector lengths = squared_lengths(design);
  const double noise = rounding * comm.sum(lengths.sum()) / real(design.samples());
  std::vector<Clustering> starts(runs, {{}, Matrix(design.columns(), clusters)});
  Matrix nearest = Matrix::Ones(mine.size(), runs);
  for (Index c = 0; c < clusters; ++c) {
    stop.check(comm);
    const Matrix weights = gather_samples(comm, nearest);
    Indices drawn;
    for (Index run = 0; run < runs; ++run)
      drawn.push_back(draw(weights.col(run), random.uniform(run, c)));
    drawn = comm.from_root(drawn);
    Matrix chosen = Matrix::Zero(design.columns(), runs);
    for (Index run = 0; run < runs; ++run) {
      const Index i = drawn[run] - mine.begin;
      if (i >= 0 && i < mine.size())
        design.copy_block({i, i + 1}, {0, design.columns()}, chosen.col(run).data());
    }
    comm.sum(entries(chosen));
    for (Index run = 0; run < runs; ++run) starts[run].centres.col(c) = chosen.col(run);
    Matrix distances = partial_distances(design, chosen).colwise() + lengths;
    distances = (distances.array() > noise).select(distances, 0);
    nearest = c == 0 ? distances : nearest.cwiseMin(distances);
  }
  return starts;
}

struct Tally {
  double moved = 0;
  double spread = 0;
};

// Overwrites one run's distances with 1 at each sample's cluster and 0 elsewhere.
Tally assign(Eigen::Ref<Matrix> distances, double noise, std::vector<int>& cluster_of) {
  const Vector least = distances.rowwise().minCoeff();
  Tally tally{0, least.sum()};
  Indices chosen(least.size());
  for (Index c = distances.cols() - 1; c >= 0; --c) {
    for (Index i = 0; i < least.size(); ++i)
      chosen[i] = distances(i, c) <= least[i] + noise ? c : chosen[i];
  }
  distances.setZero();
  cluster_of.resize(least.size(), -1);
  for (Index i = 0; i < least.size(); ++i) {
    tally.moved += std::exchange(cluster_of[i], chosen[i]) != chosen[i] ? 1 : 0;
    distances(i, chosen[i]) = 1;
  }
  return tally;
}

// Lloyd's iteration. A cluster that loses all its samples keeps its centre.
void refine(const Design& design, std::vector<Clustering>& runs, StopToken stop) {
  const Index k = runs.front().centres.cols();
  const double total = design.weighted_squares(Vector::Ones(design.local_samples())).sum();
  const double noise = rounding * total / real(design.samples());
  Indices open = sequence(std::ssize(runs));
  for (Index round = 0; round < most_rounds && !open.empty(); ++round) {
    stop.check(design.comm());
    Matrix centres(design.columns(), k * std::ssize(open));
    for (Index r = 0; r < std::ssize(open); ++r)
      centres.middleCols(r * k, k) = runs[open[r]].centres;
    Matrix members = partial_distances(design, centres);
    Matrix counts(k + 2, open.size());
    for (Index r = 0; r < std::ssize(open); ++r) {
      const Tally tally = assign(members.middleCols(r * k, k), noise, runs[open[r]].cluster_of);
      counts.col(r) << members.middleCols(r * k, k).colwise().sum().transpose(), tally.moved,
          tally.spread;
    }
    design.comm().sum(entries(counts));
    const Matrix sums = design.transpose_times(members);
    for (Index r = 0; r < std::ssize(open); ++r) {
      Clustering& run = runs[open[r]];
      run.spread = total + counts(k + 1, r);
      for (Index c = 0; c < k; ++c) {
        if (counts(c, r) > 0) run.centres.col(c) = sums.col(r * k + c) / counts(c, r);
      }
    }
    open = pick(open, where(std::ssize(open), [&](Index r) { return counts(k, r) > 0; }));
  }
}

}  // namespace

std::vector<Clustering> kmeans(const Design& design, Index clusters, Index runs, std::uint64_t seed,
                               StopToken stop) {
  std::vector<Clustering> clusterings = spread_starts(design, clusters, runs, seed, stop);
  refine(design, clusterings, stop);
  return clusterings;
}

Clustering kmeans_from(const Design& design, const Matrix& centres, StopToken stop) {
  std::vector<Clustering> one{{{}, centres}};
  refine(design, one, stop);
  return std::move(one.front());
}

Clustering tightest(std::vector<Clustering> runs) {
  std::vector<double> scores;
  for (const Clustering& run : runs) scores.push_back(-run.spread);
  return std::move(runs[best_first(scores).front()]);
}

}  // namespace cosift
