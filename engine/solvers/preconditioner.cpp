#include "engine/solvers/preconditioner.h"

#include <memory>
#include <utility>

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/cholesky.h"
#include "engine/solvers/decompositions.h"

namespace cosift {
namespace {

// With the Hessian near LL', T is the inverse of L'.
std::optional<Preconditioner> precondition_by_gram(const RidgeProblem& problem, Matrix hessian) {
  const Communicator comm = problem.design.comm();
  // Rounding can leave twins no curvature.
  hessian.diagonal() = 1.00001 * hessian.diagonal() + problem.variances.cwiseInverse();
  const auto factor =
      std::make_shared<Cholesky>(comm.is_root() ? Cholesky(std::move(hessian)) : Cholesky());
  if (comm.from_root(Index{factor->succeeded() ? 1 : 0}) == 0) return {};
  const auto on_root = [=](Vector (Cholesky::*solve)(Vector) const) {
    return [=](Vector v) {
      if (comm.is_root()) v = std::invoke(solve, *factor, std::move(v));
      comm.broadcast(entries(v));
      return v;
    };
  };
  return Preconditioner{on_root(&Cholesky::solve_upper), on_root(&Cholesky::solve_lower)};
}

// A subsample can miss a rare gene's few samples.
Matrix with_least_diagonal(Matrix gram, const Vector& curvatures) {
  gram.diagonal() = gram.diagonal().cwiseMax(curvatures / 2);
  return gram;
}

// With S² = h(1 − ‖f‖²) + 1/γ and G = S⁻¹h^½F, the Hessian is near S(I + GG')S.
Preconditioner precondition_by_factors(const RidgeProblem& problem, const Vector& known) {
  const Matrix& loadings = problem.loadings;
  const Index features = loadings.rows();
  Array own = known;
  if (loadings.size() > 0) own.head(features) *= 1 - loadings.rowwise().squaredNorm().array();
  const Vector scales = (own + problem.variances.array().inverse()).sqrt();
  Matrix directions;  // U, such that (I + GG')^(−½) = I − UU'.
  if (loadings.size() > 0) {
    const Array strengths = known.array().sqrt() / scales.array();
    const Matrix g = loadings.array().colwise() * strengths.head(features);
    const EigenPairs pairs = symmetric_eigenpairs(g.transpose() * g);
    const Array roots = (1 + pairs.values.array().max(0)).sqrt();
    directions = g * pairs.vectors;
    directions.array().rowwise() *= (roots * (1 + roots)).rsqrt().transpose();
  }
  const auto shrink = [directions, comm = problem.design.comm()](Matrix v) {
    if (directions.size() == 0) return v;
    auto head = v.topRows(directions.rows());
    const Matrix along = directions.transpose() * head;
    head -= directions * along;
    comm.broadcast(entries(v));
    return v;
  };
  return {[=](const Vector& x) -> Vector { return shrink(x).cwiseQuotient(scales); },
          [=](const Vector& g) -> Vector { return shrink(g.cwiseQuotient(scales)); }};
}

}  // namespace

std::optional<Preconditioner> precondition_by_subsample(const RidgeProblem& problem,
                                                        const RidgePoint& point) {
  const Design& design = problem.design;
  const Index rows = preconditioning_rows(problem.sizes());
  if (rows == 0) return {};
  const Indices drawn = subsample(design.comm(), design.local_samples(), rows, 0);
  const Matrix gram =
      column_gram(design.subset(drawn), point.sample_curvatures()(drawn, 0), Precision::single) *
      (real(design.samples()) / real(rows));
  return precondition_by_gram(problem, with_least_diagonal(gram, point.known_curvatures()));
}

Preconditioner precondition(const RidgeProblem& problem, const RidgePoint& point,
                            Preconditioning preconditioner) {
  if (preconditioner == Preconditioning::subsample) {
    if (auto sampled = precondition_by_subsample(problem, point)) return std::move(*sampled);
  }
  return precondition_by_factors(problem, point.known_curvatures());
}

}  // namespace cosift
