#include "engine/graph/graph_regression.h"
#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/partition.h"
#include "engine/models/few_samples.h"
#include "engine/models/projection.h"
#include "engine/solvers/decompositions.h"

namespace cosift {

// URAFS (Li and others, 2019): min ‖XW − F‖² + λ‖W‖₂,₁ + 2α(tr F'LF + β Σ S ln S) with F'F = I and
// W'(X'X + D)W = I.

namespace {

struct SoftGraph {
  Matrix laplacian;
  double negative_entropy;
};

// Each row of S is a softmax of −‖f_i − f_j‖²/2β over the other samples.
SoftGraph soft_graph(const Matrix& f, double beta) {
  Matrix s(f.rows(), f.rows());
  for (Index i = 0; i < f.rows(); ++i) {
    Array distances = (f.rowwise() - f.row(i)).rowwise().squaredNorm();
    distances[i] = INFINITY;
    s.col(i) = ((distances.minCoeff() - distances) / (2 * beta)).max(-200).exp();
    s(i, i) = 0;
    s.col(i) /= s.col(i).sum();
  }
  return {laplacian_of((s + s.transpose()) / 2), (s.array() * s.array().max(1e-300).log()).sum()};
}

// Generalised power iteration for min tr F'MF − 2 tr F'Z with F'F = I.
void improve(Matrix& f, const Matrix& m, const Matrix& z) {
  constexpr int steps = 30;
  const double bound = m.cwiseAbs().rowwise().sum().maxCoeff();
  for (int step = 0; step < steps; ++step) {
    const Matrix pulled = bound * f - m * f + z;
    // L favours a constant column, which no centred feature fits; rounding would grow into one.
    f = polar_factor(pulled.rowwise() - pulled.colwise().mean());
  }
}

}  // namespace

Projection project_urafs(const ProjectionProblem& problem, const Control& control) {
  const auto& [design, mds, params, seed] = problem;
  const double lambda = params.real("sparsity");
  const double alpha = params.real("locality");
  const double beta = params.real("entropy");
  Projection state(design.features());
  Matrix& f = state.embedding = gather_samples(design.comm(), mds.directions());
  while (state.iterations() < params.integer("iterations")) {
    control.stop.check(design.comm());
    const GraphRegression regression{design, std::identity(),
                                     lambda * state.reweighting.cwiseInverse()};
    const Matrix target = local_rows(design, f);
    const Matrix v = regression.solve_dual(target);
    Matrix w = v * regression.uncorrelating(v, design.times(v), design.transpose_times(target));
    design.comm().broadcast(entries(w));
    const Matrix z = gather_samples(design.comm(), design.times(w));
    const SoftGraph graph = soft_graph(f, beta);
    improve(f, 2 * alpha * graph.laplacian, z);
    state.advance(
        w, (z - f).squaredNorm() + lambda * row_norm_sum(w) +
               2 * alpha * (quadratic_form(graph.laplacian, f) + beta * graph.negative_entropy));
    control.progress.report(state.iterations(), params.integer("iterations"));
  }
  return state;
}

Method urafs_method() {
  return {
      .name = "urafs",
      .summary = "Without labels: uncorrelated regression with an adaptive maximum-entropy graph",
      .phrase = "uncorrelated regression with an adaptive graph [Li 2019]",
      .params = projection_params("1", {{"locality", "1", RealRange{0, 1e6}, "Weight of the graph"},
                                        {"entropy", "1", RealRange{1e-6, 1e6},
                                         "How evenly the graph spreads over the samples"}}),
      .run = rank_by_projection<project_urafs>,
      .sources = {"[Li 2019] Li X, Zhang H, Zhang R, Liu Y, Nie F. IEEE Trans Neural Netw Learn "
                  "Syst 30:1587-1595."},
      .memory = projection_memory,
      .most_samples = most_dense_samples};
}

}  // namespace cosift
