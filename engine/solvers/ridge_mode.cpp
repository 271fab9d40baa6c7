#include "engine/solvers/ridge_mode.h"

#include <utility>

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/cholesky.h"
#include "engine/solvers/laplace.h"
#include "engine/solvers/many_classes.h"

namespace cosift {
namespace {

using Eigen::indexing::all;

Mode mode_from(const RidgeProblem& problem, const Mode& start, const Control& control) {
  // Only L-BFGS takes a sample's X'ZX: Newton is better off with its own.
  const bool is_sampled =
      SolvePlan::of(problem.sizes(), Storage::of(problem.design), Purpose::mode).sampled_rows > 0;
  Posterior posterior =
      laplace(problem, {start.coefficients.reshaped(), is_sampled ? start.column_gram : Matrix()},
              {}, Purpose::mode, control);
  return {problem.by_column(posterior.mode.coefficients),
          posterior.converged,
          {},
          is_sampled ? std::move(posterior.mode.column_gram) : Matrix()};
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
class SampleSpace {
 public:
  // Collective.
  SampleSpace(const RidgeProblem& problem, Precision precision)
      : comm_(problem.design.comm()),
        mine_(local_range(comm_, problem.design.local_samples())),
        factor_(shared_factor(comm_, sample_gram(problem.design, problem.variances, precision))),
        leading_(first_of(factor_.pivots, factor_.lower.cols())),
        design_(design_of(comm_, factor_, mine_)) {}

  const Design& design() const { return design_; }

  // Collective. The U whose margins are about these.
  Matrix coordinates_of(const Matrix& margins) const {
    Matrix u = gather_samples(comm_, margins)(leading_, all);
    square().triangularView<Eigen::Lower>().solveInPlace(u);
    comm_.broadcast(entries(u));
    return u;
  }

  // Collective. This rank's rows of an A with L'A = U. At the minimum A is minus the residuals, and
  // going by those leaves little to the inverse of L, whose last columns may be rounding.
  Matrix dual_of(const Matrix& u, const Matrix& residuals) const {
    Matrix rest = u + design_.transpose_times(residuals);
    square().transpose().triangularView<Eigen::Upper>().solveInPlace(rest);
    Matrix dual = Matrix::Zero(factor_.lower.rows(), u.cols());
    dual(leading_, all) = rest;
    comm_.broadcast(entries(dual));
    return dual.middleRows(mine_.begin, mine_.size()) - residuals;
  }

 private:
  Eigen::Block<const Matrix> square() const { return factor_.lower.topRows(std::ssize(leading_)); }

  Communicator comm_;
  Range mine_;
  PivotedCholesky factor_;
  Indices leading_;
  Design design_;
};

// An L from single precision misses the true margins XB a little. Solving again with what it misses
// as offsets squares the error.
Mode mode_in_sample_space(const RidgeProblem& problem, const Matrix& products,
                          const Control& control) {
  constexpr int most_corrections = 4;
  constexpr double settled = 1e-5;
  const bool is_single = repays_single_gram(problem.sizes());
  const SampleSpace space(problem, is_single ? Precision::single : Precision::full);
  RidgeProblem small{space.design(), problem.family, Vector::Ones(space.design().columns())};
  WarmStart start{space.coordinates_of(products).reshaped(), {}};
  Matrix last;
  for (int corrections = 0;; ++corrections) {
    Posterior posterior = laplace(small, start, {}, Purpose::mode, control);
    start = std::move(posterior.mode);
    const Matrix u = small.by_column(start.coefficients);
    Matrix weights = problem.variances.asDiagonal() *
                     problem.design.transpose_times(space.dual_of(u, posterior.residuals));
    const bool is_settled =
        !is_single || (corrections > 0 && problem.design.comm().from_root(
                                              (weights - last).norm() <= settled * weights.norm()));
    if (is_settled || corrections == most_corrections)
      return {std::move(weights), posterior.converged && is_settled, space.design().times(u)};
    small.family =
        problem.family.with_offsets(problem.design.times(weights) - space.design().times(u));
    last = std::move(weights);
  }
}

}  // namespace

Mode Mode::keep(const Indices& columns) const {
  return {coefficients(columns, all), converged, products,
          column_gram.size() > 0 ? column_gram(columns, columns) : Matrix()};
}

Mode find_mode(const RidgeProblem& problem, const Mode& start, const Control& control) {
  if (has_many_classes(problem.sizes())) {
    const Mode mode = seek_class_mode(problem, start.coefficients, control);
    return mode.converged ? mode : mode_from(problem, mode, control);
  }
  if (!solves_in_sample_space(problem.sizes())) return mode_from(problem, start, control);
  return mode_in_sample_space(
      problem, start.products ? *start.products : problem.design.times(start.coefficients),
      control);
}

}  // namespace cosift
