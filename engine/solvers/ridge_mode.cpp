#include "engine/solvers/ridge_mode.h"

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/cholesky.h"
#include "engine/solvers/laplace.h"

namespace cosift {
namespace {

Mode mode_from(const RidgeProblem& problem, const Matrix& start, const Control& control) {
  const Posterior posterior =
      laplace(problem, {to_vector(entries(start)), {}}, {}, Purpose::mode, control);
  return {problem.by_column(posterior.mode.coefficients), posterior.converged};
}

// Collective. The root's factor, since rounding can change the pivots and the rank.
PivotedCholesky shared_factor(const Communicator& comm, const Matrix& gram) {
  PivotedCholesky factor = comm.is_root() ? PivotedCholesky::of(gram) : PivotedCholesky();
  factor.pivots = comm.from_root(factor.pivots);
  factor.lower.resize(gram.rows(), comm.from_root(factor.lower.cols()));
  comm.broadcast(entries(factor.lower));
  return factor;
}

// Collective. This rank's rows of L, in the order of its samples.
Design design_of(const Communicator& comm, const PivotedCholesky& factor, Range mine) {
  const Index rank = factor.lower.cols();
  const RowMatrix matrix = RowMatrix::allocate<double>(mine.size(), rank);
  Eigen::Map<RowMajorMatrix> rows(matrix.values<double>().data(), mine.size(), rank);
  for (Index i = 0; i < factor.lower.rows(); ++i) {
    const Index sample = factor.pivots[i];
    if (sample >= mine.begin && sample < mine.end)
      rows.row(sample - mine.begin) = factor.lower.row(i);
  }
  return {Samples::all_of(comm, matrix), sequence(rank), Vector::Zero(rank), Vector::Ones(rank)};
}

// The minimum has the form B = ΓX'A. With XΓX' = LL' and U = L'A, the margins are LU and the
// prior's term is ½‖U‖²: a ridge problem with no more columns than samples.
Mode mode_in_sample_space(const RidgeProblem& problem, const Matrix& products,
                          const Control& control, Precision least) {
  const Design& design = problem.design;
  const Communicator& comm = design.comm();
  const Range mine = local_range(comm, design.local_samples());
  const Precision precision = repays_single_gram(problem.sizes()) ? least : Precision::full;
  const PivotedCholesky factor =
      shared_factor(comm, sample_gram(design, problem.variances, precision));
  const Index rank = factor.lower.cols();
  const Indices leading = first_of(factor.pivots, rank);
  const auto square = factor.lower.topRows(rank);

  Matrix start = gather_samples(comm, products)(leading, Eigen::indexing::all);
  square.triangularView<Eigen::Lower>().solveInPlace(start);
  comm.broadcast(entries(start));
  Mode small = mode_from({design_of(comm, factor, mine), problem.family, Vector::Ones(rank)}, start,
                         control);

  square.transpose().triangularView<Eigen::Upper>().solveInPlace(small.coefficients);
  Matrix dual = Matrix::Zero(design.samples(), products.cols());
  dual(leading, Eigen::indexing::all) = small.coefficients;
  comm.broadcast(entries(dual));
  return {problem.variances.asDiagonal() *
              design.transpose_times(dual.middleRows(mine.begin, mine.size())),
          small.converged};
}

}  // namespace

Mode find_mode(const RidgeProblem& problem, const Matrix& coefficients, const Matrix& products,
               const Control& control, Precision least) {
  return solves_in_sample_space(problem.sizes())
             ? mode_in_sample_space(problem, products, control, least)
             : mode_from(problem, coefficients, control);
}

}  // namespace cosift
