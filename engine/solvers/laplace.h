#pragma once

#include <span>
#include <vector>

#include "engine/parallel/control.h"
#include "engine/solvers/ridge_problem.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

/// Where a solver starts.
struct WarmStart {
  Vector coefficients;
  Matrix column_gram;             ///< X'ZX near there if it is known, else empty.
  Vector column_curvatures = {};  ///< Likewise h.

  WarmStart keep(const Indices& columns) const;
};

/// The Laplace approximation to the posterior of a RidgeProblem.
struct Posterior {
  WarmStart mode;            ///< With h_j = Σ_i z_i x_ij² as measured there, except after a check.
  Matrix residuals;          ///< Of this rank's samples.
  double residual_norm = 0;  ///< Over all samples.
  Vector determined_shares;  ///< e_j = 1 − (H⁻¹)_jj/γ_j, in (0, 1].
  bool converged = false;
  double loss = 0;  ///< Without the prior.
};

/// Collective. Refuses a route that the problem is too large for.
Posterior laplace(const RidgeProblem& problem, const WarmStart& start, Route route, Purpose purpose,
                  const Control& control = {});

struct StartedProblem {
  RidgeProblem problem;
  WarmStart start;
};

/// Collective. The same for problems on some of the features of `whole`, such as those of a model's
/// classes. The large ones share their passes over it.
std::vector<Posterior> laplace_together(const Design& whole,
                                        std::span<const StartedProblem> problems, Route route,
                                        Purpose purpose, const Control& control);

}  // namespace cosift
