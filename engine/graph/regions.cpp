#include "engine/graph/regions.h"

#include <algorithm>

namespace cosift {

namespace {

Index middle_of(Range regions) {
  return regions.begin + regions.size() / 2;
}

// Moves the `lower` rows that are least along the widest dimension to the front, and returns it.
Index cut_widest(const RowMajorMatrix& points, std::span<Index> rows, Index lower) {
  constexpr std::size_t most_examined = 32;
  Eigen::RowVectorXd least = points.row(rows[0]);
  Eigen::RowVectorXd most = least;
  for (std::size_t k = 0; k < rows.size(); k += 1 + rows.size() / most_examined) {
    least = least.cwiseMin(points.row(rows[k]));
    most = most.cwiseMax(points.row(rows[k]));
  }
  Index widest = 0;
  (most - least).maxCoeff(&widest);
  std::ranges::nth_element(rows, rows.begin() + lower, {},
                           [&](Index i) { return points(i, widest); });
  return widest;
}

void order_by_halves(const RowMajorMatrix& points, std::span<Index> rows) {
  constexpr std::size_t close_enough = 64;
  if (rows.size() <= close_enough) return;
  const Index lower = std::ssize(rows) / 2;
  cut_widest(points, rows, lower);
  order_by_halves(points, rows.first(lower));
  order_by_halves(points, rows.subspan(lower));
}

}  // namespace

Regions::Regions(const RowMajorMatrix& landmarks, Index count) : cuts_(count, {0, INFINITY}) {
  Indices rows = sequence(landmarks.rows());
  divide(landmarks, rows, {0, count});
}

void Regions::divide(const RowMajorMatrix& landmarks, std::span<Index> rows, Range regions) {
  if (regions.size() == 1 || rows.empty()) return;
  const Index middle = middle_of(regions);
  const Index lower = std::ssize(rows) * (middle - regions.begin) / regions.size();
  const Index dimension = cut_widest(landmarks, rows, lower);
  cuts_[middle] = {dimension, landmarks(rows[lower], dimension)};
  divide(landmarks, rows.first(lower), {regions.begin, middle});
  divide(landmarks, rows.subspan(lower), {middle, regions.end});
}

Index Regions::of(const double* point) const {
  Range regions{0, std::ssize(cuts_)};
  while (regions.size() > 1) {
    const Index middle = middle_of(regions);
    (point[cuts_[middle].dimension] < cuts_[middle].at ? regions.end : regions.begin) = middle;
  }
  return regions.begin;
}

void Regions::collect(const double* point, double distance, Range regions, Indices& found) const {
  if (regions.size() == 1) {
    found.push_back(regions.begin);
    return;
  }
  const Index middle = middle_of(regions);
  const double beyond = point[cuts_[middle].dimension] - cuts_[middle].at;
  const bool reaches_across = beyond * beyond <= distance;
  if (beyond < 0 || reaches_across) collect(point, distance, {regions.begin, middle}, found);
  if (beyond >= 0 || reaches_across) collect(point, distance, {middle, regions.end}, found);
}

Indices Regions::within(const double* point, double distance) const {
  Indices found;
  collect(point, distance, {0, std::ssize(cuts_)}, found);
  return found;
}

Indices spatial_order(const RowMajorMatrix& points) {
  Indices rows = sequence(points.rows());
  order_by_halves(points, rows);
  return rows;
}

}  // namespace cosift
