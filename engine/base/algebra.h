#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

using Vector = Eigen::VectorXd;
using Array = Eigen::ArrayXd;
using Matrix = Eigen::MatrixXd;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// All entries of a vector or matrix, in storage order.
template <class Dense>
auto entries(Dense& dense) {
  return std::span(dense.data(), static_cast<std::size_t>(dense.size()));
}

inline Vector to_vector(std::span<const double> values) {
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

template <class Dense>
std::vector<double> to_list(const Dense& dense) {
  return {dense.data(), dense.data() + dense.size()};
}

}  // namespace cosift
