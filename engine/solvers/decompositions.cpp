#include "engine/solvers/decompositions.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace cosift {

EigenPairs symmetric_eigenpairs(const Matrix& a) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(a);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Matrix polar_factor(const Matrix& a) {
  const Matrix basis = orthonormal_basis(a);
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(
      basis.transpose() * a, Eigen::ComputeFullU | Eigen::ComputeFullV);
  return basis * Matrix(svd.matrixU() * svd.matrixV().transpose());
}

Matrix solve_square(const Matrix& a, const Matrix& b) {
  return a.partialPivLu().solve(b);
}

Matrix orthonormal_basis(const Matrix& a) {
  return Eigen::HouseholderQR<Matrix>(a).householderQ() * Matrix::Identity(a.rows(), a.cols());
}

}  // namespace cosift
