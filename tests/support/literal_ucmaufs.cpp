#include "tests/support/literal_ucmaufs.h"

#include <algorithm>
#include <cmath>

#include "engine/solvers/cholesky.h"
#include "engine/solvers/decompositions.h"

namespace cosift::test {
namespace {

constexpr Index dimensions = 5;
constexpr Index neighbours = 5;
constexpr double beta = 3;

Matrix squared_distances(const Matrix& z) {
  Matrix distances(z.rows(), z.rows());
  for (Index i = 0; i < z.rows(); ++i)
    distances.col(i) = (z.rowwise() - z.row(i)).rowwise().squaredNorm();
  return distances;
}

}  // namespace

LiteralSystem literal_system(const Matrix& x, const Matrix& z, const Vector& d) {
  const Index n = x.rows();
  const Matrix distances = squared_distances(z);
  LiteralSystem system{Matrix::Zero(n, n), Vector(n), {}};
  for (Index i = 0; i < n; ++i) {
    Indices order = where(n, [&](Index j) { return j != i; });
    std::ranges::stable_sort(order, {}, [&](Index j) { return distances(i, j); });
    for (const Index j : first_of(order, neighbours))
      system.p(i, j) = distances(i, order[neighbours]) - distances(i, j);
    system.lambdas[i] = system.p.row(i).sum() / 2;
    system.p.row(i) /= 2 * system.lambdas[i];
  }
  Matrix a = -beta * (system.p + system.p.transpose());
  a.diagonal() = 1 - a.rowwise().sum().array();
  system.u = x.transpose() * (a * x);
  system.u.diagonal() += d;
  return system;
}

LiteralUcmaufs literal_ucmaufs(const Matrix& raw) {
  LiteralUcmaufs result{raw.rowwise() - raw.colwise().mean()};
  Matrix& x = result.x;
  Matrix& w = result.weights;
  x /= std::sqrt(x.squaredNorm() / real(x.cols()));
  const EigenPairs pairs = symmetric_eigenpairs(x * x.transpose());
  const Matrix q = pairs.vectors.rightCols(dimensions);
  const Matrix y = q * pairs.values.tail(dimensions).cwiseSqrt().asDiagonal();
  const Matrix b = x.transpose() * y;
  result.alpha = 2 * (x.transpose() * q).rowwise().norm().maxCoeff();
  Vector r = Vector::Ones(x.cols());
  Matrix z = y;
  for (int iteration = 0; iteration < 15; ++iteration) {
    const LiteralSystem system = literal_system(x, z, result.alpha * r.cwiseInverse());
    const Cholesky factor(system.u);
    Matrix v = b;
    for (auto column : v.colwise()) column = factor.solve(column);
    const EigenPairs inner = symmetric_eigenpairs(b.transpose() * v);
    w = v * inner.vectors * inner.values.cwiseSqrt().cwiseInverse().asDiagonal() *
        inner.vectors.transpose();
    z = x * w;
    r = 2 * (w.rowwise().squaredNorm().array() + 1e-16).sqrt();
    result.objective = (z - y).squaredNorm() + result.alpha * w.rowwise().norm().sum() +
                       beta * (squared_distances(z).cwiseProduct(system.p).sum() +
                               system.lambdas.dot(system.p.rowwise().squaredNorm()));
  }
  return result;
}

}  // namespace cosift::test
