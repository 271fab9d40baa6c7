#include "engine/solvers/lanczos.h"

#include <Spectra/SymEigsSolver.h>

#include "engine/base/error.h"

namespace cosift {
namespace {

constexpr Index most_restarts = 2000;
constexpr double eigen_tolerance = 1e-12;

// The root runs Lanczos and calls the other ranks in for each product, so that they cannot part
// ways over rounding.
struct SharedOperator {
  using Scalar = double;

  const Communicator& comm;
  const Operator& times;
  Index dimension;
  StopToken stop;

  Index rows() const { return dimension; }
  Index cols() const { return dimension; }

  void perform_op(const double* in, double* out) const {
    comm.from_root(true);
    Eigen::Map<Vector>(out, dimension) = product(Eigen::Map<const Vector>(in, dimension));
  }

  void serve() const {
    while (comm.from_root(false)) product(Vector(dimension));
  }

  Vector product(Vector v) const {
    stop.check(comm);
    comm.broadcast(entries(v));
    return times(v);
  }
};

}  // namespace

EigenPairs largest_eigenpairs(const Communicator& comm, const Operator& times, Index dimension,
                              Index count, StopToken stop) {
  const Index basis_size = 2 * count + 14;
  EigenPairs pairs{Vector(count), Matrix(dimension, count)};
  bool converged = true;
  SharedOperator shared{comm, times, dimension, stop};
  if (dimension <= 2 * basis_size) {
    const EigenPairs all = symmetric_eigenpairs(times(Matrix::Identity(dimension, dimension)));
    pairs = {all.values.tail(count).reverse(), all.vectors.rightCols(count).rowwise().reverse()};
  } else if (comm.is_root()) {
    Spectra::SymEigsSolver<SharedOperator> solver(shared, count, basis_size);
    solver.init();
    converged =
        solver.compute(Spectra::SortRule::LargestAlge, most_restarts, eigen_tolerance) == count;
    comm.from_root(false);
    if (converged) pairs = {solver.eigenvalues(), solver.eigenvectors()};
  } else {
    shared.serve();
  }
  if (!comm.from_root(converged)) {
    throw run_error(
        "numerical failure: the eigenvectors did not converge. Try another value of the parameter "
        "'dimensions'.");
  }
  comm.broadcast(entries(pairs.values));
  comm.broadcast(entries(pairs.vectors));
  for (auto vector : pairs.vectors.colwise()) {
    if (vector.maxCoeff() < -vector.minCoeff()) vector *= -1;
  }
  return pairs;
}

}  // namespace cosift
