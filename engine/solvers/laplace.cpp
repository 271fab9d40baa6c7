#include "engine/solvers/laplace.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/gram.h"
#include "engine/solvers/lbfgs.h"
#include "engine/solvers/newton.h"
#include "engine/solvers/whitening.h"

namespace cosift {
namespace {

using Solver = Route::Solver;
using Curvature = Route::Curvature;

constexpr double rough_tolerance = 1e-3;

Index factor_size(const Design& design) {
  return std::min(design.samples(), design.columns());
}

Route resolve(Route route, const Design& design) {
  if (route.curvature == Curvature::lbfgs) route.solver = Solver::lbfgs;
  if ((route.solver == Solver::newton || route.curvature == Curvature::exact) &&
      factor_size(design) > largest_forced_factor) {
    throw input_error(
        "solver=newton and curvature=exact need at most {} samples or at most {} columns, and "
        "this has {} and {}. Leave both at auto.",
        largest_forced_factor, largest_forced_factor, design.samples(), design.columns());
  }
  const bool small = !is_large(design);
  if (route.solver == Solver::automatic) route.solver = small ? Solver::newton : Solver::lbfgs;
  if (route.curvature == Curvature::automatic) {
    route.curvature = small ? Curvature::exact : Curvature::estimate;
  }
  return route;
}

bool is_rough(Purpose purpose, Route route, const Design& design) {
  constexpr Index cheap_columns = 128;
  return route.began_large && route.curvature == Curvature::automatic &&
         purpose != Purpose::result && design.columns() > cheap_columns;
}

// With many samples a column the estimate of e is good, and X'ZX would cost more than the solve.
bool is_well_determined(const Design& design) {
  return design.columns() > largest_automatic_factor / 2 &&
         design.samples() > 16 * design.columns();
}

// The scaled gradient is about the distance to the mode in posterior standard deviations.
double tolerance_for(Purpose purpose, Route route, const Design& design) {
  const bool exact = !is_large(design) || route.curvature == Curvature::exact;
  if (purpose == Purpose::result) return 1e-8;
  if (!exact) return rough_tolerance;
  return purpose == Purpose::check ? 1e-5 : 1e-8;
}

// Forming X'ZX costs about as much as a pass for every 16 columns, and Newton does it several
// times. On many samples L-BFGS is often done sooner, so it gets the time of two such matrices.
Index passes_before_newton(const Design& design, const WarmStart& start) {
  constexpr Index least_useful = 20;
  const bool tall = design.samples() > 4 * design.columns();
  const Index passes = design.columns() / 8;
  return tall && start.column_gram.size() == 0 && passes >= least_useful ? passes : 0;
}

// L-BFGS in variables in which the Hessian starts near the identity.
LbfgsSummary minimise_scaled(const RidgeLogistic& problem, RidgePoint& point, double tolerance,
                             Precision precision, const LbfgsOptions& options,
                             const Control& control) {
  const Vector start = point.coefficients();
  const Whitening whitening = whiten(problem, point, precision);
  const double digits_to_go = std::log(point.scaled_gradient() / tolerance);
  bool at_start = true;
  const Objective objective{[&](const Vector& x, Vector& gradient) {
                              if (!std::exchange(at_start, false))
                                point.move_to(start + whitening.step(x), precision);
                              gradient = whitening.gradient(point.gradient());
                              return point.value();
                            },
                            [&] {
                              if (point.is_solved(tolerance)) return true;
                              const double digits_left =
                                  std::log(point.scaled_gradient() / tolerance);
                              if (digits_left < digits_to_go)
                                control.progress.report(1 - digits_left / digits_to_go);
                              return false;
                            }};
  LbfgsSummary summary =
      minimise_lbfgs(problem.design.comm(), objective, Vector::Zero(start.size()), options);
  // The steps' rounding builds up over a long solve, to which a check in double adds little.
  constexpr Index long_solve = 16;
  if (precision == Precision::full || (summary.converged && summary.iterations < long_solve))
    return summary;
  point.move_to(point.coefficients());
  summary.converged = point.is_solved(tolerance);
  if (summary.converged || summary.iterations >= options.most_iterations) return summary;
  return minimise_scaled(problem, point, tolerance, Precision::full, options, control);
}

// Each column sees its curvature h_j thinned by one common factor c, because the other columns
// explain part of every sample. c solves a self-consistency equation.
Vector estimated_shares(const RidgeLogistic& problem, const Array& z, const Array& h) {
  constexpr int most_rounds = 10000;
  const Communicator& comm = problem.design.comm();
  const Array gamma = problem.variances;
  const double total = comm.sum(z.sum());
  double c = 1;
  for (int round = 0; round < most_rounds && total > 0; ++round) {
    const double s = (gamma.inverse() + c * h).inverse().sum();
    const double before = std::exchange(c, comm.sum((z / (1 + z * s)).sum()) / total);
    if (std::abs(c - before) < 1e-10 * c) break;
  }
  return gamma * c * h / (1 + gamma * c * h);
}

}  // namespace

bool is_large(const Design& design) {
  return factor_size(design) > largest_automatic_factor;
}

WarmStart WarmStart::keep(const Indices& columns) const {
  return {coefficients(columns), column_gram.size() > 0 ? column_gram(columns, columns) : Matrix(),
          column_curvatures.size() > 0 ? column_curvatures(columns) : Vector()};
}

Posterior laplace(const RidgeLogistic& problem, const WarmStart& start, Route route,
                  Purpose purpose, const Control& control) {
  const Design& design = problem.design;
  const Index head_start =
      route.solver == Solver::automatic ? passes_before_newton(design, start) : 0;
  const bool rough = is_rough(purpose, route, design);
  if (rough && is_well_determined(design)) route.curvature = Curvature::estimate;
  route = resolve(route, design);
  const double tolerance = rough ? rough_tolerance : tolerance_for(purpose, route, design);
  RidgePoint point(problem, start.coefficients, start.column_curvatures);
  if (purpose == Purpose::check) point.trust_known_curvatures();
  Hessian hessian(problem, Hessian::smaller_form(design),
                  rough ? Precision::single : Precision::full);
  // Going on in double would discard the history that curvature=lbfgs reads.
  const bool takes_steps =
      tolerance >= rough_tolerance && route.curvature != Curvature::lbfgs && design.allows_steps();
  const Precision passes = takes_steps ? Precision::single : Precision::full;
  Posterior posterior;
  Vector& shares = posterior.determined_shares;

  if (route.solver == Solver::newton) {
    if (head_start > 0)
      minimise_scaled(problem, point, tolerance, passes, {.most_iterations = head_start}, control);
    if (start.column_gram.size() > 0) hessian.factor_from(start.column_gram);
    posterior.converged = minimise_newton(point, hessian, tolerance);
  } else {
    const Vector diagonal = point.known_curvatures() + problem.variances.cwiseInverse();
    const LbfgsSummary summary = minimise_scaled(problem, point, tolerance, passes, {}, control);
    posterior.converged = summary.converged;
    if (route.curvature == Curvature::lbfgs) {
      // The history can put H⁻¹ above the prior variance, which no true Hessian does.
      const Array inverse_diagonal = summary.history.diagonal().cwiseQuotient(diagonal);
      shares = (1 - inverse_diagonal / problem.variances.array()).max(1e-12);
    }
  }
  if (!std::isfinite(point.value()) || !point.gradient().allFinite()) {
    throw run_error("numerical failure: the loss is not finite. Check the data's scale.");
  }

  if (purpose != Purpose::check) {
    if (route.curvature == Curvature::exact) {
      hessian.factor(point.sample_curvatures());
      shares = hessian.determined_shares();
    } else if (route.curvature == Curvature::estimate) {
      shares = estimated_shares(problem, point.sample_curvatures(), point.column_curvatures());
    }
    shares = shares.cwiseMax(1e-300).cwiseMin(1);  // Callers divide by e, and take √(1 − e).
  }
  posterior.mode = {
      point.coefficients(), hessian.column_gram(),
      purpose == Purpose::check ? point.known_curvatures() : point.column_curvatures()};
  posterior.residuals = point.residuals();
  posterior.residual_norm = std::sqrt(design.comm().sum(point.residuals().squaredNorm()));
  control.progress.report(1);
  return posterior;
}

}  // namespace cosift
