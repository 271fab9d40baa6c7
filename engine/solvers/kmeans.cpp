#include "engine/solvers/kmeans.h"

#include <algorithm>
#include <utility>

#include "engine/base/random.h"
#include "engine/base/ranking.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

constexpr Index most_lloyd_rounds = 100;
constexpr double rounding = 1e-9;
// A product holds several copies of its vectors, and each has an entry for every gene.
constexpr Index centres_a_pass = 120;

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

// A plain loop on doubles, which the compiler turns into vectors with no branch to mispredict.
void mark_within(const double* distances, const Array& reach, Index cluster, Array& chosen) {
  const double mark = real(cluster);
  for (Index i = 0; i < chosen.size(); ++i) {
    const double before = chosen[i];
    chosen[i] = distances[i] <= reach[i] ? mark : before;
  }
}

// Lloyd's iteration for several runs, whose centres are numbered through. Only the samples that
// moved are summed again, and only the centres that moved are measured again. A cluster that loses
// all its samples keeps its centre.
class Lloyd {
 public:
  // Collective.
  Lloyd(const Design& design, std::vector<Clustering>& runs)
      : design_(design),
        runs_(runs),
        clusters_(runs.front().centres.cols()),
        total_(design.weighted_squares(Vector::Ones(design.local_samples())).sum()),
        distances_(design.local_samples(), clusters_ * std::ssize(runs)),
        sizes_(Vector::Zero(distances_.cols())),
        before_(runs.size()),
        moving_(sequence(distances_.cols())) {
    for (Clustering& run : runs) run.cluster_of.assign(design.local_samples(), -1);
  }

  // Collective.
  void converge(StopToken stop) {
    for (Index round = 0; round < most_lloyd_rounds && !moving_.empty(); ++round) {
      stop.check(design_.comm());
      for (const Indices& centres : moving_groups()) measure(centres);
      const Vector gains = assign();
      for (const Indices& centres : moving_groups()) move(centres, gains);
    }
  }

 private:
  auto centre(Index number) { return runs_[number / clusters_].centres.col(number % clusters_); }

  Indices runs_of(Indices numbers) const {
    for (Index& number : numbers) number /= clusters_;
    return distinct(std::move(numbers));
  }

  std::vector<Indices> moving_groups() const {
    std::vector<Indices> groups;
    for (Index first = 0; first < std::ssize(moving_); first += centres_a_pass)
      groups.push_back(pick(
          moving_, sequence(Range{first, std::min(first + centres_a_pass, std::ssize(moving_))})));
    return groups;
  }

  void measure(const Indices& numbers) {
    Matrix centres(design_.columns(), numbers.size());
    for (Index c = 0; c < centres.cols(); ++c) centres.col(c) = centre(numbers[c]);
    const Matrix distances = partial_distances(design_, centres);
    for (Index c = 0; c < centres.cols(); ++c) distances_.col(numbers[c]) = distances.col(c);
  }

  // Gives each sample of a run its nearest centre, and returns the sum of their distances.
  double assign_in(Index run) {
    const auto distances = distances_.middleCols(run * clusters_, clusters_);
    Array least = distances.col(0);
    for (Index c = 1; c < clusters_; ++c) least = least.min(distances.col(c).array());
    const Array reach = least + rounding * total_ / real(design_.samples());
    Array chosen = Array::Zero(least.size());
    for (Index c = clusters_ - 1; c >= 0; --c)
      mark_within(distances.col(c).data(), reach, c, chosen);
    before_[run] = std::exchange(runs_[run].cluster_of, converted<int>(to_list(chosen)));
    return least.sum();
  }

  // Collective. Finds which centres must move, and returns what each cluster gains in size.
  Vector assign() {
    const Index count = sizes_.size();
    Vector tallies = Vector::Zero(2 * count + std::ssize(runs_));
    auto arrivals = tallies.head(count);
    auto departures = tallies.segment(count, count);
    auto spreads = tallies.tail(runs_.size());
    const Indices open = runs_of(moving_);
    for (const Index run : open) {
      spreads[run] = assign_in(run);
      for (Index i = 0; i < design_.local_samples(); ++i) {
        const int from = before_[run][i];
        const int to = runs_[run].cluster_of[i];
        if (from == to) continue;
        ++arrivals[run * clusters_ + to];
        if (from >= 0) ++departures[run * clusters_ + from];
      }
    }
    design_.comm().sum(entries(tallies));
    for (const Index run : open) runs_[run].spread = total_ + spreads[run];
    moving_ = where(count, [&](Index c) { return arrivals[c] + departures[c] > 0; });
    return arrivals - departures;
  }

  // Collective.
  void move(const Indices& numbers, const Vector& gains) {
    const Indices runs = runs_of(numbers);
    const Indices movers = where(design_.local_samples(), [&](Index i) {
      return std::ranges::any_of(
          runs, [&](Index run) { return before_[run][i] != runs_[run].cluster_of[i]; });
    });
    Matrix signs(movers.size(), numbers.size());
    for (Index c = 0; c < signs.cols(); ++c) {
      const Index run = numbers[c] / clusters_;
      const Index cluster = numbers[c] % clusters_;
      for (Index m = 0; m < signs.rows(); ++m)
        signs(m, c) = real(runs_[run].cluster_of[movers[m]] == cluster) -
                      real(before_[run][movers[m]] == cluster);
    }
    const Matrix changes = design_.subset(movers).transpose_times(signs);
    for (Index c = 0; c < signs.cols(); ++c) {
      const Index number = numbers[c];
      const double before = std::exchange(sizes_[number], sizes_[number] + gains[number]);
      if (sizes_[number] > 0)
        centre(number) = (before * centre(number) + changes.col(c)) / sizes_[number];
    }
  }

  const Design& design_;
  std::vector<Clustering>& runs_;
  Index clusters_;
  double total_;                          // Of all squares.
  Matrix distances_;                      // The partial_distances, a column a centre.
  Vector sizes_;                          // Of each cluster, over all ranks.
  std::vector<std::vector<int>> before_;  // Each run's clusters before it was last assigned.
  Indices moving_;                        // The centres whose clusters then changed.
};

}  // namespace

std::vector<Clustering> kmeans(const Design& design, Index clusters, Index runs, std::uint64_t seed,
                               StopToken stop) {
  std::vector<Clustering> clusterings = spread_starts(design, clusters, runs, seed, stop);
  Lloyd(design, clusterings).converge(stop);
  return clusterings;
}

Clustering kmeans_from(const Design& design, const Matrix& centres, StopToken stop) {
  std::vector<Clustering> one{{{}, centres}};
  Lloyd(design, one).converge(stop);
  return std::move(one.front());
}

Clustering tightest(std::vector<Clustering> runs) {
  std::vector<double> scores;
  for (const Clustering& run : runs) scores.push_back(-run.spread);
  return std::move(runs[best_first(scores).front()]);
}

}  // namespace cosift
