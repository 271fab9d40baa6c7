#include "engine/solvers/whitening.h"

#include <memory>
#include <utility>

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/cholesky.h"
#include "engine/solvers/decompositions.h"

namespace cosift {
namespace {

// With S² = h(1 − ‖f‖²) + 1/γ and G = S⁻¹h^½F, the Hessian is near S(I + GG')S.
Whitening whiten_by_factors(const RidgeProblem& problem, const RidgePoint& point) {
  const Matrix& loadings = problem.loadings;
  const Index features = loadings.rows();
  const Array curvatures = point.known_curvatures();
  Array own = curvatures;
  if (loadings.size() > 0) own.head(features) *= 1 - loadings.rowwise().squaredNorm().array();
  const Vector scales = (own + problem.variances.array().inverse()).sqrt();
  Matrix directions;  // U, such that (I + GG')^(−½) = I − UU'.
  if (loadings.size() > 0) {
    const Matrix g =
        loadings.array().colwise() * (curvatures.sqrt() / scales.array()).head(features);
    const EigenPairs pairs = symmetric_eigenpairs(g.transpose() * g);
    const Array roots = (1 + pairs.values.array().max(0)).sqrt();
    directions = g * pairs.vectors;
    directions.array().rowwise() *= (roots * (1 + roots)).rsqrt().transpose();
  }
  const auto shrink = [directions, comm = problem.design.comm()](Vector v) {
    if (directions.size() == 0) return v;
    auto head = v.head(directions.rows());
    const Vector along = directions.transpose() * head;
    head -= directions * along;
    comm.broadcast(entries(v));
    return v;
  };
  return {[=](const Vector& x) -> Vector { return shrink(x).cwiseQuotient(scales); },
          [=](const Vector& g) { return shrink(g.cwiseQuotient(scales)); }};
}

}  // namespace

// With the subsample's Hessian LL', T is the inverse of L'.
std::optional<Whitening> whiten_by_subsample(const RidgeProblem& problem, const RidgePoint& point) {
  const Design& design = problem.design;
  const Communicator comm = design.comm();
  const Index rows = preconditioning_rows(Sizes::of(design));
  if (rows == 0) return {};
  const Indices drawn = subsample(comm, design.local_samples(), rows, 0);
  Matrix hessian =
      column_gram(design.subset(drawn), point.sample_curvatures()(drawn, 0), Precision::single) *
      (real(design.samples()) / real(rows));
  // A subsample can miss a rare gene's few samples; and rounding can leave twins no curvature.
  hessian.diagonal() = 1.00001 * hessian.diagonal().cwiseMax(point.known_curvatures() / 2) +
                       problem.variances.cwiseInverse();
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
  return Whitening{on_root(&Cholesky::solve_upper), on_root(&Cholesky::solve_lower)};
}

Whitening whiten(const RidgeProblem& problem, const RidgePoint& point,
                 Preconditioner preconditioner) {
  if (preconditioner == Preconditioner::subsample) {
    if (auto sampled = whiten_by_subsample(problem, point)) return std::move(*sampled);
  }
  return whiten_by_factors(problem, point);
}

}  // namespace cosift
