#include "engine/models/projection.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/base/error.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

Indices require_varying(const ColumnMoments& moments) {
  Indices varying = moments.varying();
  if (varying.empty()) {
    throw input_error(
        "no gene varies between the samples, so there is nothing to rank. Check the matrix and any "
        "filters.");
  }
  return varying;
}

Design centred_design(const Samples& samples, bool z_scores) {
  const ColumnMoments moments = column_moments(samples);
  const Indices varying = require_varying(moments);
  Vector scales = moments.deviation;
  if (!z_scores)
    scales.setConstant(moments.deviation.stableNorm() / std::sqrt(real(varying.size())));
  return {samples, varying, moments.mean,
          scales * std::sqrt(real(samples.comm.sum(samples.local_count())))};
}

void require_neighbours(Index samples, Index neighbours, Index others_needed) {
  if (samples > others_needed) return;
  const Index possible = neighbours - (others_needed + 1 - samples);
  throw input_error("{} need at least {} samples, and there are {}. {}",
                    counted(neighbours, "neighbour"), others_needed + 1, samples,
                    possible > 0 ? fmt::format("Use ⟦parameter⟧ neighbours={} or fewer.", possible)
                                 : "Use ⟦method=variance⟧.");
}

double row_norm_sum(const Matrix& w) {
  return w.rowwise().norm().sum();
}

void Projection::advance(Matrix new_weights, double objective_value) {
  if (!new_weights.allFinite()) {
    throw run_error(
        "numerical failure: the projection is not finite. Try parameters nearer to their "
        "defaults.");
  }
  const Vector scores = new_weights.rowwise().norm();
  const Vector change = weights.size() > 0 ? Vector(scores - weights.rowwise().norm()) : scores;
  score_change.push_back(change.cwiseAbs().maxCoeff() / std::max(scores.maxCoeff(), 1e-300));
  objective.push_back(objective_value);
  reweighting = 2 * (scores.array().square() + 1e-16).sqrt();
  weights = std::move(new_weights);
}

ProjectionProblem ProjectionProblem::of(const Samples& samples, const Params& params,
                                        std::uint64_t seed, StopToken stop) {
  Design design = centred_design(samples, params.choice("scaling") == "z-score");
  Mds mds = classical_mds(design, dimensions_for(params, design.samples()), stop);
  return {std::move(design), std::move(mds), params, seed};
}

Ranking rank_by(Projector project, const Samples& samples, const Params& params, std::uint64_t seed,
                const Control& control) {
  const ProjectionProblem problem = ProjectionProblem::of(samples, params, seed, control.stop);
  const Projection projection = project(problem, control);
  Ranking ranking = Ranking::of(samples, problem.design.feature_ids(),
                                to_list(Vector(projection.weights.rowwise().norm())));
  ranking.converged = projection.converged;
  ranking.series = {
      {"objective", projection.objective},
      {"score_change", projection.score_change},
      {"spectrum", to_list(Vector(problem.mds.spectrum / real(problem.design.features())))}};
  RowMajorMatrix plane = RowMajorMatrix::Zero(samples.local_count(), 2);
  const Index shown = std::min<Index>(2, problem.mds.dimensions());
  plane.leftCols(shown) = problem.mds.coordinates.leftCols(shown);
  ranking.plane = to_list(plane);
  return ranking;
}

// Thousands of cells hold more structure than five dimensions show; under 128 samples do not.
Index dimensions_for(const Params& params, Index samples) {
  if (!params.is_auto("dimensions")) return params.integer("dimensions");
  const Index floor_log2 =
      static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(samples))) - 1;
  return std::max<Index>(5, floor_log2 - 1);
}

Memory projection_memory(const Params& params, const Shape& shape) {
  const double dimensions = real(dimensions_for(params, static_cast<Index>(shape.samples)));
  const double squares =
      shape.samples <= real(largest_automatic_factor) ? 8 * shape.samples * shape.samples : 0;
  Memory memory = usual_memory(params, shape);
  memory.solving = 8 * (squares + (12 * dimensions + 70) * shape.local_samples() +
                        (12 * dimensions + 50) * shape.genes);
  return memory;
}

ParamSpec neighbours_param() {
  return {"neighbours", "5", IntegerRange{1, 1000}, "Neighbours of each sample in the graph"};
}

std::vector<ParamSpec> projection_params(const std::string& sparsity,
                                         std::initializer_list<ParamSpec> more) {
  std::vector<ParamSpec> specs{
      {"dimensions", "5", IntegerRange{1, 100, /*or_auto=*/true},
       "Dimensions of the projection, if the data have as many; auto grows with the samples"},
      {"sparsity", sparsity, RealRange{1e-6, 1e6}, "Weight of the penalty on each gene's row"},
      {"iterations", "15", IntegerRange{1, 10'000}, "Rounds of reweighting"},
      {"scaling", "common", Names{"common", "z-score"},
       "Divide all genes by one number, or each by its deviation"}};
  specs.insert(specs.end(), more);
  return specs;
}

}  // namespace cosift
