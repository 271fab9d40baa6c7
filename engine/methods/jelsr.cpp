#include <algorithm>

#include "engine/models/few_samples.h"
#include "engine/models/projection.h"
#include "engine/solvers/decompositions.h"

namespace cosift {

// JELSR (Hou and others, 2014): min tr F'LF + β(‖XW − F‖² + α‖W‖₂,₁) with F'F = I.

namespace {

// L = (I − S)'(I − S), where row i of S rebuilds sample i from its neighbours.
Matrix locally_linear_laplacian(const SampleNeighbours& found) {
  constexpr double ridge_share = 1e-3;  // The usual one; neighbours can be collinear.
  const auto& [gram, neighbours] = found;
  Matrix leftover = Matrix::Identity(gram.rows(), gram.cols());
  for (Index i = 0; i < gram.rows(); ++i) {
    Indices near;
    for (const Neighbour& other : neighbours.of(i)) near.push_back(other.sample);
    const Vector with_sample = gram(near, i);
    Matrix local =
        ((gram(near, near).colwise() - with_sample).rowwise() - with_sample.transpose()).array() +
        gram(i, i);
    local.diagonal().array() +=
        ridge_share * std::max(local.trace(), 1e-6 * gram.diagonal().mean());
    const Vector weights = solve_square(local, Vector::Ones(local.rows()));
    leftover(i, near) = -weights.transpose() / weights.sum();
  }
  return leftover.transpose() * leftover;
}

}  // namespace

Projection project_jelsr(const ProjectionProblem& problem, const Control& control) {
  const auto& [design, mds, params, seed] = problem;
  const double alpha = params.real("sparsity");
  const double beta = params.real("regression");
  const Matrix laplacian = locally_linear_laplacian(sample_neighbours(design, params));
  Projection state(design.features());
  Matrix& f = state.embedding;
  while (state.iterations() < params.integer("iterations")) {
    control.stop.check(design.comm());
    const TargetRegression regression(design, alpha * state.reweighting.cwiseInverse());
    f = symmetric_eigenpairs(laplacian + beta * regression.leftover())
            .vectors.leftCols(mds.dimensions());
    const Matrix w = regression.weights(f);
    state.advance(
        w, quadratic_form(laplacian, f) + beta * (regression.misfit(f) + alpha * row_norm_sum(w)));
    control.progress.report(state.iterations(), params.integer("iterations"));
  }
  return state;
}

Method jelsr_method() {
  return {.name = "jelsr",
          .summary = "Without labels: joint locally linear embedding and sparse regression",
          .phrase = "joint embedding learning and sparse regression [Hou 2014]",
          .params = projection_params("1", {{"regression", "1", RealRange{1e-6, 1e6},
                                             "Weight of the regression against the embedding"},
                                            neighbours_param()}),
          .run = rank_by_projection<project_jelsr>,
          .sources = {"[Hou 2014] Hou C, Nie F, Li X, Yi D, Wu Y. IEEE Trans Cybern 44:793-804."},
          .memory = projection_memory,
          .most_samples = most_dense_samples};
}

}  // namespace cosift
