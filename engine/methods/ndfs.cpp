#include <cstdint>
#include <span>
#include <vector>

#include "engine/graph/neighbour_graph.h"
#include "engine/models/few_samples.h"
#include "engine/models/projection.h"
#include "engine/solvers/kmeans.h"

namespace cosift {

// NDFS (Li and others, 2012): min tr F'LF + α(‖XW − F‖² + β‖W‖₂,₁) + (γ/2)‖F'F − I‖² with F ≥ 0.

namespace {

Matrix normalised_laplacian(const Matrix& affinities) {
  const Vector scales = affinities.rowwise().sum().cwiseSqrt().cwiseInverse();
  return scales.asDiagonal() * laplacian_of(affinities) * scales.asDiagonal();
}

// Collective. Cluster indicators of unit length, lifted off zero, which a product could not leave.
Matrix starting_indicators(const Design& design, Index clusters, std::uint64_t seed,
                           StopToken stop) {
  constexpr Index runs = 10;
  constexpr double lift = 0.02;
  const Clustering start = tightest(kmeans(design, clusters, runs, seed, stop));
  const std::vector<int> cluster_of = design.comm().all_gather(std::span(start.cluster_of));
  Matrix f = Matrix::Constant(design.samples(), clusters, lift);
  for (Index i = 0; i < f.rows(); ++i) f(i, cluster_of[i]) += 1;
  return f.colwise().normalized();
}

// Multiplicative steps, with M split by sign so that they descend.
void improve_indicators(Matrix& f, const Matrix& m, double gamma) {
  constexpr int steps = 100;
  constexpr double least = 1e-100;  // Subnormal numbers are slow.
  const Matrix rising = m.cwiseMax(0);
  const Matrix falling = rising - m;
  for (int step = 0; step < steps; ++step) {
    const Matrix up = gamma * f + falling * f;
    const Matrix down = rising * f + gamma * f * (f.transpose() * f);
    f = (f.array() * (up.array() / down.array()).sqrt()).max(least);
  }
}

// It starts from ten runs of k-means, with a cluster for each dimension.
Memory ndfs_memory(const Params& params, const Shape& shape) {
  Memory memory = projection_memory(params, shape);
  memory.solving +=
      8 * 38 * shape.genes * real(dimensions_for(params, static_cast<Index>(shape.samples)));
  return memory;
}

}  // namespace

Projection project_ndfs(const ProjectionProblem& problem, const Control& control) {
  const auto& [design, mds, params, seed] = problem;
  const double alpha = params.real("regression");
  const double beta = params.real("sparsity");
  const double gamma = params.real("orthogonality");
  const Matrix laplacian =
      normalised_laplacian(heat_kernel(sample_neighbours(design, params).neighbours));
  Projection state(design.features());
  Matrix& f = state.embedding = starting_indicators(design, mds.dimensions(), seed, control.stop);
  while (state.iterations() < params.integer("iterations")) {
    control.stop.check(design.comm());
    const TargetRegression regression(design, beta * state.reweighting.cwiseInverse());
    improve_indicators(f, laplacian + alpha * regression.leftover(), gamma);
    const Matrix w = regression.weights(f);
    const double overlap = (f.transpose() * f - Matrix::Identity(f.cols(), f.cols())).squaredNorm();
    state.advance(w, quadratic_form(laplacian, f) +
                         alpha * (regression.misfit(f) + beta * row_norm_sum(w)) +
                         gamma / 2 * overlap);
    control.progress.report(state.iterations(), params.integer("iterations"));
  }
  return state;
}

Method ndfs_method() {
  return {.name = "ndfs",
          .summary = "Without labels: non-negative spectral clustering and sparse regression",
          .phrase = "nonnegative discriminative feature selection [Li 2012]",
          .params = projection_params(
              "1", {{"regression", "1", RealRange{1e-6, 1e6},
                     "Weight of the regression against the clustering"},
                    {"orthogonality", "100", RealRange{1e-3, 1e9},
                     "Weight that keeps the clusters apart; near 1 they shrink to nothing"},
                    neighbours_param()}),
          .run = rank_by_projection<project_ndfs>,
          .sources = {"[Li 2012] Li Z, Yang Y, Liu J, Zhou X, Lu H. Proc AAAI 26:1026-1032."},
          .memory = ndfs_memory,
          .most_samples = most_dense_samples};
}

}  // namespace cosift
