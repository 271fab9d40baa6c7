#include "engine/graph/neighbours.h"

#include <nanoflann.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/ranking.h"

namespace cosift {
namespace {

// The points in the tree, as nanoflann wants them.
struct Cloud {
  RowMajorMatrix points;

  std::size_t kdtree_get_point_count() const { return points.rows(); }
  double kdtree_get_pt(std::size_t i, std::size_t d) const {
    return points.data()[i * points.cols() + d];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

// Collects one sample's neighbours. Unlike nanoflann's own collector, it settles ties by index.
// NOLINTBEGIN(readability-identifier-naming): nanoflann sets the names.
struct Nearest {
  using DistanceType = double;

  std::span<Neighbour> best;
  const Indices& samples;
  Index self;

  bool addPoint(double distance, std::size_t point) {
    const Neighbour found{distance, samples[point]};
    if (found.sample != self && found < best.back()) {
      const auto place = std::ranges::upper_bound(best, found);
      std::move_backward(place, best.end() - 1, best.end());
      *place = found;
    }
    return true;
  }
  // A little beyond the worst, so that ties are still offered.
  double worstDist() const {
    return best.back().distance * (1 + 1e-12) + std::numeric_limits<double>::min();
  }
  bool full() const { return true; }
  std::size_t size() const { return best.size(); }
  void sort() {}
};
// NOLINTEND(readability-identifier-naming)

// Only the first few copies of a point can be anyone's neighbours, and searching through thousands
// of ties would be quadratic.
Indices without_surplus_copies(const RowMajorMatrix& points, Index most_copies) {
  const auto row = [&](Index i) {
    return entries(points).subspan(i * points.cols(), points.cols());
  };
  Indices order = sequence(points.rows());
  std::ranges::stable_sort(order, [&](Index a, Index b) {
    return std::ranges::lexicographical_compare(row(a), row(b));
  });
  return pick(order, where(points.rows(), [&](Index k) {
                return k < most_copies ||
                       !std::ranges::equal(row(order[k]), row(order[k - most_copies]));
              }));
}

}  // namespace

Neighbours nearest_in_tree(const RowMajorMatrix& points, Range rows, Index count) {
  using Tree =
      nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud>;
  const Indices samples = without_surplus_copies(points, count + 1);
  const Cloud cloud{points(samples, Eigen::all)};
  const Tree tree(static_cast<int>(points.cols()), cloud, {/*leaf_max_size=*/16});

  // Queries that follow each other in space find the tree in cache.
  Indices queries = sequence(rows);
  std::ranges::sort(queries, {}, [&](Index i) { return points(i, 0); });
  Neighbours found{count, std::vector<Neighbour>(rows.size() * count, {INFINITY, 0})};
  for (const Index i : queries) {
    Nearest nearest{std::span(found.all).subspan((i - rows.begin) * count, count), samples, i};
    tree.findNeighbors(nearest, &points(i, 0), {});
  }
  return found;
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
