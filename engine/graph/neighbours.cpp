#include "engine/graph/neighbours.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/graph/point_tree.h"
#include "engine/graph/regions.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

// Points with their sample numbers, as they travel: a number, then the coordinates.
struct Parcel {
  Indices samples;
  RowMajorMatrix points;

  static void add(std::vector<double>& values, Index sample, const double* point,
                  Index dimensions) {
    values.push_back(real(sample));
    values.insert(values.end(), point, point + dimensions);
  }

  static Parcel of(const std::vector<double>& values, Index dimensions) {
    const Eigen::Map<const RowMajorMatrix> rows(
        values.data(), std::ssize(values) / (dimensions + 1), dimensions + 1);
    return {converted<Index>(to_list(Vector(rows.col(0)))), rows.rightCols(dimensions)};
  }
};

std::span<Neighbour> list_of(std::vector<Neighbour>& all, Index i, Index count) {
  return std::span(all).subspan(i * count, count);
}

// Collective. The neighbours of the points in this rank's region: first among them, then in each
// other region that lies within reach of the farthest so far.
std::vector<Neighbour> search_regions(const Communicator& comm, const Regions& regions,
                                      const Parcel& mine, Index count) {
  const Index dimensions = mine.points.cols();
  const PointTree tree(mine.points, mine.samples, count);
  std::vector<Neighbour> found(mine.samples.size() * count, {INFINITY, 0});
  std::vector<std::vector<double>> questions(comm.size());
  std::vector<Indices> asked(comm.size());
  for (const Index i : tree.order()) {
    const auto best = list_of(found, i, count);
    const double* point = &mine.points(i, 0);
    tree.improve(best, point, mine.samples[i]);
    for (const Index region : regions.within(point, best.back().distance)) {
      if (region == comm.rank()) continue;
      questions[region].push_back(best.back().distance);
      questions[region].insert(questions[region].end(), point, point + dimensions);
      asked[region].push_back(i);
    }
  }
  std::vector<std::vector<Neighbour>> answers;
  for (const std::vector<double>& list : comm.exchange(questions)) {
    std::vector<Neighbour>& answer = answers.emplace_back();
    for (std::span rest(list); !rest.empty(); rest = rest.subspan(dimensions + 1)) {
      answer.insert(answer.end(), count, {rest[0], std::numeric_limits<Index>::max()});
      tree.improve(std::span(answer).last(count), &rest[1], -1);
    }
  }
  answers = comm.exchange(answers);
  std::vector<Neighbour> merged(2 * count);
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (Index k = 0; k < std::ssize(asked[rank]); ++k) {
      const auto best = list_of(found, asked[rank][k], count);
      std::ranges::merge(best, list_of(answers[rank], k, count), merged.begin(), std::less());
      std::copy_n(merged.begin(), count, best.begin());
    }
  }
  return found;
}

}  // namespace

Neighbours nearest_in_tree(const Communicator& comm, const RowMajorMatrix& points, Index count) {
  constexpr Index landmarks_a_rank = 256;
  const Index dimensions = points.cols();
  const Index first = local_range(comm, points.rows()).begin;
  const Regions regions(
      gather_samples(comm, points(subsample(comm, points.rows(), landmarks_a_rank * comm.size(), 0),
                                  Eigen::indexing::all)),
      comm.size());
  std::vector<std::vector<double>> outgoing(comm.size());
  std::vector<Indices> sent(comm.size());
  for (Index i = 0; i < points.rows(); ++i) {
    const Index region = regions.of(&points(i, 0));
    Parcel::add(outgoing[region], first + i, &points(i, 0), dimensions);
    sent[region].push_back(i);
  }
  std::vector<double> arrived;
  Indices sizes;
  for (const std::vector<double>& list : comm.exchange(std::exchange(outgoing, {}))) {
    arrived.insert(arrived.end(), list.begin(), list.end());
    sizes.push_back(std::ssize(list) / (dimensions + 1) * count);
  }
  const std::vector<Neighbour> found =
      search_regions(comm, regions, Parcel::of(arrived, dimensions), count);

  std::vector<std::vector<Neighbour>> lists;
  auto next = found.begin();
  for (const Index size : sizes) {
    lists.emplace_back(next, next + size);
    next += size;
  }
  lists = comm.exchange(lists);
  Neighbours mine{count, std::vector<Neighbour>(points.rows() * count)};
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (Index k = 0; k < std::ssize(sent[rank]); ++k)
      std::ranges::copy(list_of(lists[rank], k, count),
                        list_of(mine.all, sent[rank][k], count).begin());
  }
  return mine;
}

Neighbours nearest_by_gram(const Matrix& gram, Index count) {
  const double noise = 1e-11 * gram.diagonal().mean();
  Neighbours found{count, {}};
  for (Index i = 0; i < gram.rows(); ++i) {
    Array distances = (gram.diagonal() - 2 * gram.col(i)).array() + gram(i, i);
    distances = (distances > noise).select(distances, 0);
    const Array nearness = -distances;
    Indices order = best_first(entries(nearness));
    std::erase(order, i);
    for (const Index j : first_of(order, count)) found.all.push_back({distances[j], j});
  }
  return found;
}

}  // namespace cosift
