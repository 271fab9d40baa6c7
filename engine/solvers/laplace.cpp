#include "engine/solvers/laplace.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/gram.h"
#include "engine/solvers/coupled_shares.h"
#include "engine/solvers/lbfgs.h"
#include "engine/solvers/newton.h"
#include "engine/solvers/whitening.h"

namespace cosift {
namespace {

using Solver = Route::Solver;
using Curvature = Route::Curvature;

// L-BFGS in variables in which the Hessian starts near the identity.
LbfgsSummary minimise_scaled(const RidgeProblem& problem, RidgePoint& point, SolvePlan plan,
                             const LbfgsOptions& options, const Control& control) {
  const double tolerance = plan.tolerance;
  const Vector start = point.coefficients();
  const Whitening whitening = whiten(problem, point, plan.preconditioner);
  const double digits_to_go = std::log(point.scaled_gradient() / tolerance);
  bool at_start = true;
  const Objective objective{[&](const Vector& x, Vector& gradient) {
                              if (!std::exchange(at_start, false))
                                point.move_to(start + whitening.step(x), plan.passes);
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
  LbfgsSummary summary = minimise_lbfgs(problem.design.comm(), objective,
                                        Vector::Zero(start.size()), options, control.stop);
  const bool may_have_drifted = needs_double_check(summary.iterations);
  if (plan.passes == Precision::full || (summary.converged && !may_have_drifted)) return summary;
  point.move_to(point.coefficients());
  summary.converged = point.is_solved(tolerance);
  if (summary.converged || summary.iterations >= options.most_iterations) return summary;
  plan.passes = Precision::full;
  plan.preconditioner = Preconditioner::factors;
  return minimise_scaled(problem, point, plan, options, control);
}

// Each column sees its curvature h_j thinned by one common factor c, because the other columns
// explain part of every sample. c solves a self-consistency equation.
Vector estimated_shares(const RidgeProblem& problem, const Array& z, const Array& h) {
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

// Such as a Cox model with no gene and no covariate.
Posterior without_columns(const RidgeProblem& problem) {
  Loss loss = problem.family.at(problem.design, Matrix(0, 1));
  const double norm = std::sqrt(problem.design.comm().sum(loss.residuals.squaredNorm()));
  return {{}, std::move(loss.residuals), norm, {}, true, loss.value};
}

Start kind_of(const WarmStart& start) {
  if (start.column_gram.size() > 0) return Start::nearby_with_gram;
  return start.coefficients.isZero(0) ? Start::zero : Start::nearby;
}

}  // namespace

WarmStart WarmStart::keep(const Indices& columns) const {
  return {coefficients(columns), column_gram.size() > 0 ? column_gram(columns, columns) : Matrix(),
          column_curvatures.size() > 0 ? column_curvatures(columns) : Vector()};
}

Posterior laplace(const RidgeProblem& problem, const WarmStart& start, Route route, Purpose purpose,
                  const Control& control) {
  const Design& design = problem.design;
  control.stop.check(design.comm());
  if (design.columns() == 0) return without_columns(problem);
  const SolvePlan plan =
      SolvePlan::of(problem.sizes(), Storage::of(design), purpose, route, kind_of(start));
  RidgePoint point(problem, start.coefficients, start.column_curvatures);
  if (purpose == Purpose::check) point.trust_known_curvatures();
  Hessian hessian(problem, plan.form, plan.gram);
  Posterior posterior;
  Vector& shares = posterior.determined_shares;

  if (plan.solver == Solver::newton) {
    if (plan.head_start > 0) {
      minimise_scaled(problem, point, plan, {plan.history, plan.head_start}, control);
    } else if (start.column_gram.size() > 0) {
      hessian.factor_from(start.column_gram);
    }
    posterior.converged = minimise_newton(point, hessian, plan.tolerance, control.stop);
  } else {
    const Vector diagonal = point.known_curvatures() + problem.variances.cwiseInverse();
    const LbfgsSummary summary = minimise_scaled(problem, point, plan, {plan.history}, control);
    posterior.converged = summary.converged;
    if (plan.curvature == Curvature::lbfgs) {
      // The history can put H⁻¹ above the prior variance, which no true Hessian does.
      const Array inverse_diagonal = summary.history.diagonal().cwiseQuotient(diagonal);
      shares = (1 - inverse_diagonal / problem.variances.array()).max(1e-12);
    }
  }
  if (!std::isfinite(point.value()) || !point.gradient().allFinite()) {
    throw run_error("numerical failure: the loss is not finite. Check the data's scale.");
  }

  if (purpose != Purpose::check) {
    if (plan.curvature == Curvature::exact && !problem.family.traits().is_diagonal) {
      shares = coupled_shares(point, plan.form, control.stop);
    } else if (plan.curvature == Curvature::exact) {
      hessian.factor(point.sample_curvatures());
      shares = hessian.determined_shares();
    } else if (plan.curvature == Curvature::estimate) {
      shares = estimated_shares(problem, point.sample_curvatures(), point.column_curvatures());
    }
    shares = shares.cwiseMax(1e-300).cwiseMin(1);  // Callers divide by e, and take √(1 − e).
  }
  posterior.mode = {
      point.coefficients(), hessian.column_gram(),
      purpose == Purpose::check ? point.known_curvatures() : point.column_curvatures()};
  posterior.loss = point.loss().value;
  posterior.residuals = point.loss().residuals;
  posterior.residual_norm = std::sqrt(design.comm().sum(point.loss().residuals.squaredNorm()));
  control.progress.report(1);
  return posterior;
}

}  // namespace cosift
