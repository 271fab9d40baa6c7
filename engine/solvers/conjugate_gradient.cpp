#include "engine/solvers/conjugate_gradient.h"

namespace cosift {
namespace {

// Collective. The root's T for which T'GT = I, without the directions that are only rounding.
Matrix whitening_of(const Communicator& comm, const Matrix& gram) {
  constexpr double least_share = 1e-12;
  // The columns can differ a millionfold in length, and some may be zero.
  const Array squares = gram.diagonal();
  const Vector evening = (squares > 0).select(squares.rsqrt(), 0);
  const EigenPairs pairs = symmetric_eigenpairs(evening.asDiagonal() * gram * evening.asDiagonal());
  const Array values = pairs.values;
  const Vector factors = (values > least_share * values.maxCoeff()).select(values.rsqrt(), 0);
  Matrix whitening = evening.asDiagonal() * pairs.vectors * factors.asDiagonal();
  comm.broadcast(entries(whitening));
  return whitening;
}

}  // namespace

bool conjugate_gradient(const Communicator& comm, const Operator& times, const Vector& diagonal,
                        const Matrix& b, Matrix& x, double tolerance, StopToken stop) {
  constexpr Index most_steps = 10'000;
  const Array allowed = tolerance * b.colwise().norm().transpose();
  Matrix residuals = x.isZero(0) ? b : b - times(x);
  // The last step's directions P, with P'AP = I, and AP.
  Matrix directions = Matrix::Zero(b.rows(), b.cols());
  Matrix products = directions;
  for (Index step = 0; step < most_steps; ++step) {
    const Array left = residuals.colwise().norm().transpose();
    if (comm.from_root(!(left > allowed).any())) return true;
    stop.check(comm);
    Matrix fresh = residuals.array().colwise() / diagonal.array();
    fresh -= directions * (products.transpose() * fresh);
    const Matrix fresh_products = times(fresh);
    const Matrix whitening = whitening_of(comm, fresh.transpose() * fresh_products);
    directions = fresh * whitening;
    products = fresh_products * whitening;
    const Matrix lengths = directions.transpose() * residuals;
    x += directions * lengths;
    residuals -= products * lengths;
  }
  return false;
}

}  // namespace cosift
