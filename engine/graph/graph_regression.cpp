#include "engine/graph/graph_regression.h"

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/conjugate_gradient.h"

namespace cosift {

Matrix GraphRegression::solve_dual(const Matrix& f) const {
  const Communicator& comm = design.comm();
  const Range mine = local_range(comm, design.local_samples());
  const Matrix kernel = sample_gram(design, penalties.cwiseInverse());
  Matrix system = gather_samples(comm, a(kernel.middleRows(mine.begin, mine.size())));
  system.diagonal().array() += 1;
  const Matrix dual = solve_square(system, gather_samples(comm, f));
  return design.transpose_times(dual.middleRows(mine.begin, mine.size())).array().colwise() /
         penalties.array();
}

bool GraphRegression::solve_iteratively(const Matrix& b, const Vector& diagonal, Matrix& v,
                                        StopToken stop) const {
  constexpr double tolerance = 1e-8;  // At 1e-4 real genes change places.
  const auto times = [&](const Matrix& u) -> Matrix {
    return design.transpose_times(a(design.times(u))) + penalties.asDiagonal() * u;
  };
  return conjugate_gradient(design.comm(), times, diagonal + penalties, b, v, tolerance, stop);
}

Matrix GraphRegression::uncorrelating(const Matrix& v, const Matrix& xv, const Matrix& b) const {
  const Matrix gram =
      summed_product(design.comm(), xv, a(xv)) + v.transpose() * penalties.asDiagonal() * v;
  // The columns can differ a millionfold in length, so they are evened out before the root is
  // taken.
  const Vector evening = gram.diagonal().cwiseSqrt().cwiseInverse();
  const EigenPairs pairs = symmetric_eigenpairs(evening.asDiagonal() * gram * evening.asDiagonal());
  const Matrix whitening = evening.asDiagonal() * pairs.vectors *
                           pairs.values.cwiseMax(1e-14).cwiseSqrt().cwiseInverse().asDiagonal();
  Matrix result = whitening * polar_factor(whitening.transpose() * (v.transpose() * b));
  design.comm().broadcast(entries(result));
  return result;
}

}  // namespace cosift
