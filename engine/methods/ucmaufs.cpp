#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/graph/graph_regression.h"
#include "engine/graph/neighbour_graph.h"
#include "engine/matrix/partition.h"
#include "engine/models/projection.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

// UCMAUFS (Zheng, Zhang, Fu and Jin, 2023) and its forerunner MDS-AUFS. See docs/unsupervised.md.

namespace {

bool takes_dual_route(const Design& design, const std::string& route) {
  if (route == "dual" && design.samples() > largest_forced_factor) {
    throw input_error("route=dual takes at most {} samples, and this has {}. Leave route at auto.",
                      largest_forced_factor, design.samples());
  }
  if (route != "auto") return route == "dual";
  return projects_in_dual_form(Sizes::of(design));
}

// Collective.
NeighbourProbabilities adaptive_neighbours(const Communicator& comm, const Matrix& z,
                                           Index neighbours) {
  return NeighbourProbabilities::of(nearest_in_tree(comm, z, neighbours + 1),
                                    local_range(comm, z.rows()).begin);
}

void save(const Projection& state, const Matrix& v, const Control& control) {
  control.checkpoint.save({{"v", to_list(v)},
                           {"w", to_list(state.weights)},
                           {"r", to_list(state.reweighting)},
                           {"objective", state.objective},
                           {"score_change", state.score_change},
                           {"converged", {real(state.converged)}}});
}

bool restore(Projection& state, Matrix& v, const Control& control) {
  const SavedState* saved = control.checkpoint.saved();
  if (saved == nullptr) return false;
  state.weights = to_vector(saved->at("w")).reshaped(v.rows(), v.cols());
  v = to_vector(saved->at("v")).reshaped(v.rows(), v.cols());
  state.reweighting = to_vector(saved->at("r"));
  state.objective = saved->at("objective");
  state.score_change = saved->at("score_change");
  state.converged = saved->at("converged").at(0) != 0;
  return true;
}

// `yardstick` sets the scale of α. The constraint is what sets UCMAUFS apart.
Projection project(const ProjectionProblem& problem, const Matrix& y, const Matrix& yardstick,
                   bool constrained, const Control& control) {
  const auto& [design, mds, params, seed] = problem;
  const Communicator& comm = design.comm();
  const Index neighbours = params.integer("neighbours");
  require_neighbours(design.samples(), neighbours, neighbours + 1);
  const bool dual = takes_dual_route(design, params.choice("route"));
  const double alpha =
      2 * params.real("sparsity") * design.transpose_times(yardstick).rowwise().norm().maxCoeff();
  const double beta = params.real("locality");
  const Matrix b = design.transpose_times(y);
  // The mean of L's diagonal is 1, so this is x'Ax for a gene that does not follow the graph.
  const Vector diagonal =
      (1 + 2 * beta) * design.weighted_squares(Vector::Ones(design.local_samples()));

  Projection state(design.features());
  Matrix v = Matrix::Zero(b.rows(), b.cols());
  Matrix z = restore(state, v, control) ? design.times(state.weights) : y;
  while (state.iterations() < params.integer("iterations")) {
    control.stop.check(comm);
    const NeighbourProbabilities p = adaptive_neighbours(comm, z, neighbours);
    const NeighbourGraph graph(comm, design.local_samples(), p.edges);
    const GraphRegression regression{
        design, [&](const Matrix& u) -> Matrix { return u + 2 * beta * graph.laplacian_times(u); },
        alpha * state.reweighting.cwiseInverse()};
    if (dual) {
      v = regression.solve_dual(y);
    } else if (!regression.solve_iteratively(b, diagonal, v, control.stop)) {
      state.converged = false;
    }
    Matrix w = v;
    z = design.times(v);
    if (constrained) {
      const Matrix uncorrelating = regression.uncorrelating(v, z, b);
      w = v * uncorrelating;
      z = z * uncorrelating;
      comm.broadcast(entries(w));
    }
    const double fit_and_locality =
        comm.sum((z - y).squaredNorm() +
                 beta * (2 * z.cwiseProduct(graph.laplacian_times(z)).sum() + p.penalty));
    const Array old_reweighting = state.reweighting;
    state.advance(w, fit_and_locality + alpha * row_norm_sum(w));
    v.array().colwise() *= state.reweighting.array() / old_reweighting;
    save(state, v, control);
    control.progress.report(state.iterations(), params.integer("iterations"));
  }
  return state;
}

std::vector<ParamSpec> aufs_params(const std::string& sparsity) {
  return projection_params(sparsity,
                           {{"locality", "3", RealRange{0, 1e6}, "Weight of the neighbour graph"},
                            neighbours_param(),
                            {"route", "auto", Names{"auto", "dual", "cg"},
                             "Solve an n×n system, or by conjugate gradients"}});
}

}  // namespace

Projection project_ucmaufs(const ProjectionProblem& problem, const Control& control) {
  return project(problem, problem.mds.coordinates, problem.mds.directions(), true, control);
}

Projection project_mds_aufs(const ProjectionProblem& problem, const Control& control) {
  const Mds& mds = problem.mds;
  const Matrix y = mds.coordinates * (std::sqrt(real(mds.dimensions())) / mds.values.norm());
  return project(problem, y, y, false, control);
}

Method ucmaufs_method() {
  std::vector<ParamSpec> params = aufs_params("1");
  std::ranges::find(params, "dimensions", &ParamSpec::name)->default_text = "auto";
  return {
      .name = "ucmaufs",
      .summary =
          "Without labels: uncorrelated genes that keep the samples' distances and neighbours",
      .phrase = "cosift's reconstruction of UCMAUFS [Zheng 2023]",
      .params = params,
      .run = rank_by_projection<project_ucmaufs>,
      .sources =
          {"[Zheng 2023] Zheng, Zhang, Fu, Jin. Math Biosci Eng 20(4), doi:10.3934/mbe.2023286."},
      .memory = projection_memory};
}

Method mds_aufs_method() {
  Method method = ucmaufs_method();
  method.name = "mds-aufs";
  method.summary = "Without labels: ucmaufs without its constraint";
  method.phrase = "cosift's reconstruction of MDS-AUFS, as compared by [Zheng 2023]";
  method.params = aufs_params("0.1");
  method.run = rank_by_projection<project_mds_aufs>;
  return method;
}

}  // namespace cosift
