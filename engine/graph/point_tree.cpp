#include "engine/graph/point_tree.h"

#include <nanoflann.hpp>

#include <algorithm>
#include <limits>
#include <vector>

#include "engine/graph/regions.h"

namespace cosift {

// The points in the tree, as nanoflann wants them.
struct PointCloud {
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

namespace {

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

struct PointTree::Parts {
  Indices samples;
  PointCloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, PointCloud>, PointCloud>
      tree;

  Parts(const RowMajorMatrix& points, const Indices& all_samples, const Indices& kept)
      : samples(pick(all_samples, kept)),
        cloud{points(kept, Eigen::indexing::all)},
        tree(static_cast<int>(points.cols()), cloud, {/*leaf_max_size=*/24}) {}
};

PointTree::PointTree(const RowMajorMatrix& points, const Indices& samples, Index count)
    : order_(spatial_order(points)) {
  std::vector<bool> is_needed(samples.size());
  for (const Index i : without_surplus_copies(points, count + 1)) is_needed[i] = true;
  Indices kept = order_;
  std::erase_if(kept, [&](Index i) { return !is_needed[i]; });
  if (!kept.empty()) parts_ = std::make_shared<const Parts>(points, samples, kept);
}

void PointTree::improve(std::span<Neighbour> best, const double* point, Index self) const {
  if (!parts_) return;
  Nearest nearest{best, parts_->samples, self};
  parts_->tree.findNeighbors(nearest, point, {});
}

}  // namespace cosift
