#include "engine/solvers/cholesky.h"

#include <Eigen/Cholesky>

namespace cosift {

Cholesky::Cholesky(Matrix a) : lower_(std::move(a)) {
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(lower_);
  succeeded_ = in_place.info() == Eigen::Success && lower_.diagonal().allFinite();
}

Vector Cholesky::solve(Vector b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

void Cholesky::whiten(RowMajorMatrix& b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
}

Matrix Cholesky::inverse() const {
  RowMajorMatrix inverse_factor = RowMajorMatrix::Identity(lower_.rows(), lower_.cols());
  whiten(inverse_factor);
  Matrix inverse = Matrix::Zero(lower_.rows(), lower_.cols());
  inverse.selfadjointView<Eigen::Lower>().rankUpdate(inverse_factor.transpose());
  inverse.triangularView<Eigen::StrictlyUpper>() = inverse.transpose();
  return inverse;
}

}  // namespace cosift
