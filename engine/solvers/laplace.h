#pragma once

#include <cstdint>

#include "engine/parallel/control.h"
#include "engine/solvers/ridge_logistic.h"

namespace cosift {

/// The largest matrix side that the automatic route factors.
constexpr Index largest_automatic_factor = 1024;
/// The largest that may be forced: each rank holds a few such matrices of 134 MB.
constexpr Index largest_forced_factor = 4096;

/// How to find the posterior's mode and its curvature.
struct Route {
  enum class Solver : std::uint8_t { automatic, newton, lbfgs };
  enum class Curvature : std::uint8_t { automatic, exact, estimate, lbfgs };

  Solver solver = Solver::automatic;
  Curvature curvature = Curvature::automatic;
  /// Whether earlier rounds were on the large route, and so were solved to three digits. Rounds
  /// that are still costly then need no more.
  bool began_large = false;
};

/// What a result is for, which sets how closely it is solved.
enum class Purpose : std::uint8_t {
  check,      ///< Only the residuals are used; e is not computed.
  iteration,  ///< One of several rounds.
  result,     ///< The model itself.
};

/// Where a solver starts.
struct WarmStart {
  Vector coefficients;
  Matrix column_gram;             ///< X'ZX near there if it is known, else empty.
  Vector column_curvatures = {};  ///< Likewise h.

  WarmStart keep(const Indices& columns) const;
};

/// The Laplace approximation to the posterior of a RidgeLogistic.
struct Posterior {
  WarmStart mode;            ///< Its h_j = Σ_i z_i x_ij² is measured there, except after a check.
  Vector residuals;          ///< μ − y of this rank's samples.
  double residual_norm = 0;  ///< Over all samples.
  Vector determined_shares;  ///< e_j = 1 − (H⁻¹)_jj/γ_j, in (0, 1].
  bool converged = false;
};

bool is_large(const Design& design);

/// Collective. Refuses a route that the problem is too large for.
Posterior laplace(const RidgeLogistic& problem, const WarmStart& start, Route route,
                  Purpose purpose, const Control& control = {});

}  // namespace cosift
