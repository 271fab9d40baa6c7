#include "engine/solvers/conjugate_gradient.h"

#include <utility>

namespace cosift {

bool conjugate_gradient(const Communicator& comm, const Operator& times, const Vector& diagonal,
                        const Matrix& b, Matrix& x, double tolerance, StopToken stop) {
  constexpr Index most_steps = 10'000;
  Matrix residuals = x.isZero(0) ? b : b - times(x);
  Matrix directions = residuals.array().colwise() / diagonal.array();
  Vector alignments = residuals.cwiseProduct(directions).colwise().sum();
  for (Index step = 0; step < most_steps; ++step) {
    const Indices open = comm.from_root(where(
        b.cols(), [&](Index k) { return residuals.col(k).norm() > tolerance * b.col(k).norm(); }));
    if (open.empty()) return true;
    stop.check(comm);
    const Matrix products = times(directions(Eigen::indexing::all, open));
    for (Index place = 0; place < std::ssize(open); ++place) {
      const Index k = open[place];
      const double length = alignments[k] / directions.col(k).dot(products.col(place));
      x.col(k) += length * directions.col(k);
      residuals.col(k) -= length * products.col(place);
      const Vector preconditioned = residuals.col(k).cwiseQuotient(diagonal);
      const double before = std::exchange(alignments[k], residuals.col(k).dot(preconditioned));
      directions.col(k) = preconditioned + alignments[k] / before * directions.col(k);
    }
  }
  return false;
}

}  // namespace cosift
