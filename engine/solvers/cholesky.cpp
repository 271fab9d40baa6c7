#include "engine/solvers/cholesky.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <utility>

namespace cosift {

Cholesky::Cholesky(Matrix a) : lower_(std::move(a)) {
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(lower_);
  succeeded_ = in_place.info() == Eigen::Success && lower_.diagonal().allFinite();
}

Vector Cholesky::solve(Vector b) const {
  return solve_upper(solve_lower(std::move(b)));
}

Vector Cholesky::solve_lower(Vector b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  return b;
}

Vector Cholesky::solve_upper(Vector b) const {
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

// The inverse is triangular too, so each stripe of columns needs only the rows from its own on.
Matrix Cholesky::inverse_factor() const {
  constexpr Index stripe = 128;
  const Index size = lower_.rows();
  Matrix inverse = Matrix::Identity(size, size);
  for (Index first = 0; first < size; first += stripe) {
    auto block = inverse.block(first, first, size - first, std::min(stripe, size - first));
    lower_.bottomRightCorner(size - first, size - first)
        .triangularView<Eigen::Lower>()
        .solveInPlace(block);
  }
  return inverse;
}

// Eigen's product would copy B twice. In column-major terms this is B' ← B'L'.
void multiply_by_lower(const Matrix& lower, RowMajorMatrix& b) {
  int rows = static_cast<int>(b.cols());
  int columns = static_cast<int>(b.rows());
  const double one = 1;
  dtrmm_("R", "L", "T", "N", &rows, &columns, &one, lower.data(), &columns, b.data(), &rows);
}

Matrix Cholesky::inverse() const {
  Matrix inverse = Matrix::Zero(lower_.rows(), lower_.cols());
  inverse.selfadjointView<Eigen::Lower>().rankUpdate(inverse_factor().transpose());
  inverse.triangularView<Eigen::StrictlyUpper>() = inverse.transpose();
  return inverse;
}

}  // namespace cosift
