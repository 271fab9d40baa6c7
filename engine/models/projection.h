#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/graph/mds.h"
#include "engine/matrix/design.h"
#include "engine/matrix/moments.h"
#include "engine/models/method.h"

namespace cosift {

// What the methods share that rank features by the rows of a row-sparse projection W.

/// The columns that vary. Refuses data in which none does.
Indices require_varying(const ColumnMoments& moments);

/// Collective. The features that vary, centred, and scaled so that the diagonal of X'X has mean 1:
/// all by one number, or each by its own.
Design centred_design(const Samples& samples, bool z_scores);

/// Refuses a neighbour count that the samples cannot supply.
void require_neighbours(Index samples, Index neighbours, Index others_needed);

struct Projection {
  Matrix weights;      ///< W, a row a feature.
  Matrix embedding;    ///< F for all samples, in the methods that have one.
  Vector reweighting;  ///< r_j = 2‖w_j‖, or 1 at the start: Σ‖w_j‖²/r_j stands in for ‖W‖₂,₁.
  std::vector<double> objective;
  std::vector<double> score_change;  ///< The largest, as a share of the largest score.
  bool converged = true;

  explicit Projection(Index features) : reweighting(Vector::Ones(features)) {}

  Index iterations() const { return std::ssize(objective); }
  /// Ends an iteration.
  void advance(Matrix new_weights, double objective_value);
};

/// ‖W‖₂,₁.
double row_norm_sum(const Matrix& w);

/// What a projection method starts from.
struct ProjectionProblem {
  Design design;
  Mds mds;
  const Params& params;
  std::uint64_t seed;

  /// Collective.
  static ProjectionProblem of(const Samples& samples, const Params& params, std::uint64_t seed,
                              StopToken stop = {});
};

/// Collective.
using Projector = Projection (*)(const ProjectionProblem&, const Control&);

Projection project_ucmaufs(const ProjectionProblem& problem, const Control& control);
Projection project_mds_aufs(const ProjectionProblem& problem, const Control& control);
Projection project_urafs(const ProjectionProblem& problem, const Control& control);
Projection project_udfs(const ProjectionProblem& problem, const Control& control);
Projection project_ndfs(const ProjectionProblem& problem, const Control& control);
Projection project_jelsr(const ProjectionProblem& problem, const Control& control);

/// Collective. Scores each feature by ‖w_j‖.
Ranking rank_by(Projector project, const Samples& samples, const Params& params, std::uint64_t seed,
                const Control& control);

template <Projector Project>
Ranking rank_by_projection(const Samples& samples, const Params& params, std::uint64_t seed,
                           const Control& control) {
  return rank_by(Project, samples, params, seed, control);
}

/// The parameter `dimensions` for so many samples, with "auto" worked out.
Index dimensions_for(const Params& params, Index samples);

Memory projection_memory(const Params& params, const Shape& shape);

ParamSpec neighbours_param();
/// dimensions, sparsity, iterations and scaling, then `more`.
std::vector<ParamSpec> projection_params(const std::string& sparsity,
                                         std::initializer_list<ParamSpec> more);

}  // namespace cosift
