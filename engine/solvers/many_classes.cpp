#include "engine/solvers/many_classes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/solvers/lbfgs.h"
#include "engine/solvers/margin_search.h"
#include "engine/solvers/whitening.h"

// A class's curvature comes from its own cells and their look-alikes. Those lie far from the mean
// of all, and grow fewer as the fit improves. So each class's genes are centred on them, and the
// variables are made anew a few times.

namespace cosift {
namespace {

// The other genes explain most of a sample, so a weight feels only part of its own curvature.
constexpr double felt_share = 0.3;
constexpr Index first_stage = 6;
constexpr Index most_iterations = 400;

// Collective. The first fixed term is the intercept.
Whitening whiten_about_class_means(const RidgePoint& point) {
  const RidgeProblem& problem = point.problem();
  const Index intercept = problem.design.features();
  Matrix means = problem.design.transpose_times(point.sample_curvatures());
  const Eigen::RowVectorXd totals = means.row(intercept);
  means.array().rowwise() /= totals.array() + 1 / problem.variances[intercept];
  means.row(intercept).setZero();
  // Standardised columns have about the intercept's curvature.
  Matrix curvatures = totals.replicate(means.rows(), 1);
  curvatures.topRows(intercept) *= felt_share;
  const Whitening scaled = whiten_by_factors(problem, curvatures.reshaped());
  return {[=, &problem](const Vector& x) {
            Vector step = scaled.step(x);
            auto by_class = step.reshaped(means.rows(), means.cols());
            Eigen::RowVectorXd shifts = means.cwiseProduct(by_class).colwise().sum();
            problem.design.comm().broadcast(entries(shifts));
            by_class.row(intercept).array() -= shifts.array() - shifts.mean();
            return step;
          },
          [=](const Vector& gradient) {
            const auto by_class = gradient.reshaped(means.rows(), means.cols());
            const Eigen::RowVectorXd slopes =
                by_class.row(intercept).array() - by_class.row(intercept).mean();
            Vector centred(gradient.size());
            centred.reshaped(means.rows(), means.cols()) = by_class - means * slopes.asDiagonal();
            return scaled.gradient(centred);
          }};
}

}  // namespace

Mode seek_class_mode(const RidgeProblem& problem, const Matrix& start, const Control& control) {
  const Communicator& comm = problem.design.comm();
  const SolvePlan plan =
      SolvePlan::of(problem.sizes(), Storage::of(problem.design, start.cols()), Purpose::mode);
  RidgePoint point(problem, start.reshaped());
  const double first_distance = point.scaled_gradient();
  double last_in_double = first_distance;
  // An h from far away can hide the remaining gradient or magnify it, so it is measured on the way.
  const auto check_in_double = [&] {
    if (plan.passes == Precision::single) point.move_to(point.coefficients());
    point.column_curvatures();
    last_in_double = point.scaled_gradient();
  };
  const auto is_solved = [&] {
    if (point.scaled_gradient() < plan.refresh * last_in_double ||
        point.scaled_gradient() < plan.tolerance / 2)
      return true;
    control.progress.report(std::max(0.0, std::log(first_distance / point.scaled_gradient()) /
                                              std::log(2 * first_distance / plan.tolerance)));
    return false;
  };
  bool converged = false;
  for (Index done = 0, stage = first_stage; !converged && done < most_iterations; stage *= 2) {
    const Vector origin = point.coefficients();
    const Whitening whitening = whiten_about_class_means(point);
    bool at_origin = true;
    const auto evaluate = [&](const Vector& x, Vector& gradient) {
      if (!std::exchange(at_origin, false)) point.move_to(origin + whitening.step(x), plan.passes);
      gradient = whitening.gradient(point.gradient());
      return point.value();
    };
    const LbfgsSummary summary =
        minimise_lbfgs(comm, with_margin_search({evaluate, is_solved}, point),
                       Vector::Zero(origin.size()), {plan.history, stage}, control.stop);
    done += std::max<Index>(summary.iterations, first_stage);
    if (!summary.converged && summary.iterations < stage) break;
    if (!summary.converged) continue;
    check_in_double();
    converged = point.is_solved(plan.tolerance);
  }
  return {problem.by_column(point.coefficients()), converged};
}

}  // namespace cosift
