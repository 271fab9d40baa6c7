#include "engine/base/random.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/models/few_samples.h"
#include "engine/models/projection.h"
#include "engine/solvers/lanczos.h"

namespace cosift {

// UDFS (Yang and others, 2011): min tr W'X'MXW + γ‖W‖₂,₁ with W'W = I.

namespace {

// M sums H(X_iX_i' + λI)⁻¹H over the centred neighbourhoods X_i.
Matrix local_discriminant(const SampleNeighbours& found, double lambda) {
  const auto& [gram, neighbours] = found;
  const Index size = neighbours.count + 1;
  const Matrix identity = Matrix::Identity(size, size);
  const Matrix centring = identity.array() - 1 / real(size);
  Matrix m = Matrix::Zero(gram.rows(), gram.cols());
  for (Index i = 0; i < gram.rows(); ++i) {
    Indices near{i};
    for (const Neighbour& other : neighbours.of(i)) near.push_back(other.sample);
    const Matrix local = gram(near, near);
    m(near, near) +=
        centring * solve_square(centring * local * centring + lambda * identity, centring);
  }
  return m;
}

// Collective. With p > n and equal r, the lowest eigenvalue has p − n copies. So r starts at how
// smooth each feature is alone, with a trace of its position to part exact copies.
Vector starting_reweighting(const Design& design, const Matrix& m) {
  const Array squares = design.weighted_squares(Vector::Ones(design.local_samples()));
  Array smoothness =
      squares / column_quadratics(design, m).array().max(1e-9 * squares * m.diagonal().mean());
  for (Index j = 0; j < smoothness.size(); ++j)
    smoothness[j] *= 1 + 1e-3 * RandomTable(0, Stream::solver_starts).uniform(j);
  return smoothness / smoothness.maxCoeff();
}

}  // namespace

Projection project_udfs(const ProjectionProblem& problem, const Control& control) {
  const Design& design = problem.design;
  const Params& params = problem.params;
  const double gamma = params.real("sparsity");
  const Matrix m = local_discriminant(sample_neighbours(design, params), params.real("ridge"));
  const auto project = [&](const Matrix& v) {
    return gather_samples(design.comm(), design.times(v));
  };
  Projection state(design.features());
  state.reweighting = starting_reweighting(design, m);
  while (state.iterations() < params.integer("iterations")) {
    control.stop.check(design.comm());
    // (X'MX + D)⁻¹ = D⁻¹ − D⁻¹X'(I + MK)⁻¹MXD⁻¹, with K = XD⁻¹X'. D⁻¹ = r/γ, and γ is taken out.
    const Vector r = state.reweighting;
    const Matrix core =
        solve_square(gamma * Matrix::Identity(m.rows(), m.cols()) + m * sample_gram(design, r), m);
    const auto inverse_times = [&](const Matrix& v) -> Matrix {
      return r.asDiagonal() *
             (v - design.transpose_times(local_rows(design, core * project(r.asDiagonal() * v))));
    };
    const EigenPairs pairs = largest_eigenpairs(design.comm(), inverse_times, design.features(),
                                                problem.mds.dimensions(), control.stop);
    // One more product gives the rows near zero, which rank most features, their relative accuracy.
    const Matrix w = inverse_times(pairs.vectors).colwise().normalized();
    state.advance(w, quadratic_form(m, project(w)) + gamma * row_norm_sum(w));
    control.progress.report(state.iterations(), params.integer("iterations"));
  }
  return state;
}

Method udfs_method() {
  return {
      .name = "udfs",
      .summary = "Without labels: locally discriminative projection with sparse rows",
      .phrase = "unsupervised discriminative feature selection [Yang 2011]",
      .params = projection_params(
          "1", {{"ridge", "1", RealRange{1e-6, 1e6}, "Added to each neighbourhood's scatter"},
                neighbours_param()}),
      .run = rank_by_projection<project_udfs>,
      .sources = {"[Yang 2011] Yang Y, Shen HT, Ma Z, Huang Z, Zhou X. Proc IJCAI 22:1589-1594."},
      .memory = projection_memory,
      .most_samples = most_dense_samples};
}

}  // namespace cosift
