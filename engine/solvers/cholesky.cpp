#include "engine/solvers/cholesky.h"

#include <Eigen/Cholesky>

#include <cstddef>
#include <utility>

// LAPACK. Fortran takes the length of each text after the other arguments.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dtrtri_(const char* triangle, const char* diagonal, const int* size, double* a,
             const int* stride, int* status, std::size_t, std::size_t);
void dpotri_(const char* triangle, const int* size, double* a, const int* stride, int* status,
             std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace cosift {

Cholesky::Cholesky(Matrix a) : lower_(std::move(a)) {
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(lower_);
  succeeded_ = in_place.info() == Eigen::Success && lower_.diagonal().allFinite();
}

Vector Cholesky::solve(Vector b) const {
  return solve_upper(solve_lower(std::move(b)));
}

Matrix Cholesky::solve_each(Matrix b) const {
  if (b.cols() == 1) return solve(b);
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

Vector Cholesky::solve_lower(Vector b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  return b;
}

Vector Cholesky::solve_upper(Vector b) const {
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

Matrix Cholesky::inverse_factor() const {
  Matrix inverse = lower_.triangularView<Eigen::Lower>();
  const int size = static_cast<int>(inverse.rows());
  int status = 0;
  if (size > 0) dtrtri_("L", "N", &size, inverse.data(), &size, &status, 1, 1);
  return inverse;
}

Matrix Cholesky::inverse() const {
  Matrix inverse = lower_;
  const int size = static_cast<int>(inverse.rows());
  int status = 0;
  if (size > 0) dpotri_("L", &size, inverse.data(), &size, &status, 1);
  inverse.triangularView<Eigen::StrictlyUpper>() = inverse.transpose();
  return inverse;
}

}  // namespace cosift
