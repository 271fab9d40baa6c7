#include "engine/solvers/laplace.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/gram.h"
#include "engine/solvers/coupled_shares.h"
#include "engine/solvers/newton.h"
#include "engine/solvers/ridge_search.h"

namespace cosift {
namespace {

using Solver = Route::Solver;
using Curvature = Route::Curvature;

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

SolvePlan plan_for(const RidgeProblem& problem, const WarmStart& start, Storage storage,
                   Route route, Purpose purpose) {
  const Start known = start.column_gram.size() > 0   ? Start::nearby_with_gram
                      : start.coefficients.isZero(0) ? Start::zero
                                                     : Start::nearby;
  return SolvePlan::of(problem.sizes(), storage, purpose, route, known);
}

// Collective. Where a solve has ended. `shares` are those that the history of L-BFGS gave, if any.
Posterior posterior_at(RidgePoint& point, bool converged, SolvePlan plan, Purpose purpose,
                       Hessian& hessian, Vector shares, StopToken stop) {
  const RidgeProblem& problem = point.problem();
  if (!std::isfinite(point.value()) || !point.gradient().allFinite())
    throw run_error("numerical failure: the loss is not finite. Check the data's scale.");
  if (purpose != Purpose::check) {
    if (plan.curvature == Curvature::exact && !problem.family.traits().is_diagonal) {
      shares = coupled_shares(point, plan.form, stop);
    } else if (plan.curvature == Curvature::exact) {
      hessian.factor(point.sample_curvatures());
      shares = hessian.determined_shares();
    } else if (plan.curvature == Curvature::estimate) {
      shares = estimated_shares(problem, point.sample_curvatures(), point.column_curvatures());
    }
    shares = shares.cwiseMax(1e-300).cwiseMin(1);  // Callers divide by e, and take √(1 − e).
  }
  const Loss& loss = point.loss();
  return {purpose == Purpose::check
              ? WarmStart{point.coefficients(), {}}
              : WarmStart{point.coefficients(), hessian.column_gram(), point.column_curvatures()},
          loss.residuals,
          std::sqrt(problem.design.comm().sum(loss.residuals.squaredNorm())),
          std::move(shares),
          converged,
          loss.value};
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
  const SolvePlan plan = plan_for(problem, start, Storage::of(design), route, purpose);
  RidgePoint point(problem, start.coefficients, start.column_curvatures);
  if (purpose == Purpose::check) point.trust_known_curvatures();
  Hessian hessian(problem, plan.form, plan.gram);
  Vector shares;
  bool converged = false;
  if (plan.solver == Solver::newton) {
    if (plan.head_start > 0) {
      RidgeSearch search(point, plan, plan.head_start);
      RidgeSearch::run(design, {&search, 1}, control);
    } else if (start.column_gram.size() > 0) {
      hessian.factor_from(start.column_gram);
    }
    converged = minimise_newton(point, hessian, plan.tolerance, control.stop);
  } else {
    const Vector diagonal = point.known_curvatures() + problem.variances.cwiseInverse();
    RidgeSearch search(point, plan);
    RidgeSearch::run(design, {&search, 1}, control);
    converged = search.converged();
    if (plan.curvature == Curvature::lbfgs) {
      // The history can put H⁻¹ above the prior variance, which no true Hessian does.
      const Array inverse_diagonal = search.history().diagonal().cwiseQuotient(diagonal);
      shares = (1 - inverse_diagonal / problem.variances.array()).max(1e-12);
    }
  }
  Posterior posterior =
      posterior_at(point, converged, plan, purpose, hessian, shares, control.stop);
  control.progress.report(1);
  return posterior;
}

std::vector<Posterior> laplace_together(const Design& whole,
                                        std::span<const StartedProblem> problems, Route route,
                                        Purpose purpose, const Control& control) {
  const Storage storage = Storage::of(whole);
  std::vector<SolvePlan> plans;
  for (const auto& [problem, start] : problems)
    plans.push_back(plan_for(problem, start, storage, route, purpose));
  Indices sharing = where(std::ssize(problems), [&](Index k) {
    return plans[k].solver == Solver::lbfgs && plans[k].curvature == Curvature::estimate &&
           repays_shared_passes(problems[k].problem.sizes(), Sizes::of(whole));
  });
  if (std::ssize(sharing) < least_batch) sharing.clear();

  std::vector<Posterior> posteriors(problems.size());
  for (Index k = 0; k < std::ssize(problems); ++k) {
    if (std::ranges::binary_search(sharing, k)) continue;
    RidgeProblem packed = problems[k].problem;
    packed.design = packed.design.with_packing(true);
    posteriors[k] = laplace(packed, problems[k].start, route, purpose,
                            problems.size() == 1 ? control : Control{.stop = control.stop});
  }
  if (sharing.empty()) return posteriors;

  std::deque<RidgePoint> points;
  std::vector<RidgePoint*> all;
  std::vector<Vector> starts;
  for (const Index k : sharing) {
    const auto& [problem, start] = problems[k];
    all.push_back(&points.emplace_back(problem, Vector(), start.column_curvatures));
    if (purpose == Purpose::check) points.back().trust_known_curvatures();
    starts.push_back(start.coefficients);
  }
  RidgePoint::move_together(whole, all, starts, Precision::full);
  std::vector<RidgeSearch> searches;
  for (std::size_t s = 0; s < sharing.size(); ++s)
    searches.emplace_back(points[s], plans[sharing[s]]);
  RidgeSearch::run(whole, searches, control);
  for (std::size_t s = 0; s < sharing.size(); ++s) {
    const SolvePlan& plan = plans[sharing[s]];
    Hessian unused(points[s].problem(), plan.form);
    posteriors[sharing[s]] =
        posterior_at(points[s], searches[s].converged(), plan, purpose, unused, {}, control.stop);
  }
  return posteriors;
}

}  // namespace cosift
