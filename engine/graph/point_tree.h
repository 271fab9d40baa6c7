#pragma once

#include <memory>
#include <span>

#include "engine/graph/neighbours.h"

namespace cosift {

/// A k-d tree of some samples' points.
class PointTree {
 public:
  /// `samples` are rising, and `count` is how many neighbours will be asked for.
  PointTree(const RowMajorMatrix& points, const Indices& samples, Index count);

  /// The points' rows, with near ones together: searches in this order find the tree in cache.
  const Indices& order() const { return order_; }

  /// Puts any nearer samples, other than `self`, into the sorted list `best`.
  void improve(std::span<Neighbour> best, const double* point, Index self) const;

 private:
  struct Parts;

  Indices order_;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace cosift
