#include "engine/solvers/twins.h"

#include "engine/matrix/correlation.h"
#include "engine/solvers/decompositions.h"

namespace cosift {

// The twins' block of the Hessian is scaled as the whitening scales it. Its flat directions hardly
// load on the factors, and so can be stretched on their own: by I + UU'.
Whitening with_twins_evened(const RidgePoint& point, const Whitening& by_factors) {
  constexpr Index most_twins = 256;
  constexpr double flat = 0.3;
  const RidgeProblem& problem = point.problem();
  const Communicator& comm = problem.design.comm();
  const Indices twins = near_copies(problem.design, most_twins);
  if (twins.empty()) return by_factors;

  const Array curvatures = point.known_curvatures()(twins);
  const Array precisions = problem.variances(twins).cwiseInverse();
  Array own = curvatures;
  if (problem.loadings.size() > 0)
    own *= 1 - problem.loadings(twins, Eigen::indexing::all).rowwise().squaredNorm().array();
  const Vector sizes = (curvatures / (own + precisions)).sqrt();
  Matrix block = sizes.asDiagonal() * correlations(problem.design.keep(twins)) * sizes.asDiagonal();
  block.diagonal().array() += precisions / (own + precisions);

  const auto [values, vectors] = symmetric_eigenpairs(block);
  const Index count = comm.from_root((values.array() < flat).count());
  const Vector stretches = (values.head(count).array().max(1e-12).rsqrt() - 1).sqrt();
  Matrix directions = vectors.leftCols(count) * stretches.asDiagonal();
  comm.broadcast(entries(directions));
  // Without BLAS, so that all ranks round alike.
  const auto stretch = [twins, directions](Vector v) {
    const Vector along = directions.transpose().lazyProduct(Vector(v(twins)));
    v(twins) += Vector(directions.lazyProduct(along));
    return v;
  };
  return {[=](const Vector& x) { return by_factors.step(stretch(x)); },
          [=](const Vector& g) { return stretch(by_factors.gradient(g)); }};
}

}  // namespace cosift
