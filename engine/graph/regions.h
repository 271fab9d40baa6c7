#pragma once

#include <span>
#include <vector>

#include "engine/base/algebra.h"

namespace cosift {

/// Space cut by planes into boxes that hold about equal shares of some landmarks.
class Regions {
 public:
  Regions(const RowMajorMatrix& landmarks, Index count);

  Index of(const double* point) const;
  /// The regions that may hold something within a squared distance of the point.
  Indices within(const double* point, double distance) const;

 private:
  struct Cut {
    Index dimension;
    double at;
  };

  void divide(const RowMajorMatrix& landmarks, std::span<Index> rows, Range regions);
  void collect(const double* point, double distance, Range regions, Indices& found) const;

  std::vector<Cut> cuts_;  // cuts_[k] parts the regions below k from those from k on.
};

/// The rows of `points`, ordered by cutting them in half again and again.
Indices spatial_order(const RowMajorMatrix& points);

}  // namespace cosift
