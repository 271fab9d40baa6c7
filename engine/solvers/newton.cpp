#include "engine/solvers/newton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/solvers/line_search.h"

namespace cosift {
namespace {

// Factoring costs tens of passes over X, so an old factorisation is kept for as long as each step
// cuts the gradient to this share.
constexpr double slowest_contraction = 0.25;
constexpr int most_newton_steps = 300;
constexpr Index most_products = 200;

struct Direction {
  Vector step;
  Index products = 0;
};

// Collective. Conjugate gradients on the whole Hessian, preconditioned by the factored part. They
// go further as the minimum comes nearer, but not far past `tolerance`.
Direction coupled_direction(const RidgePoint& point, const Hessian& hessian, double tolerance,
                            StopToken stop) {
  const RidgeProblem& problem = point.problem();
  const Design& design = problem.design;
  const MarginHessian by_margins = problem.family.hessian(point.loss());
  const auto dot = [](const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum(); };
  const double distance = point.scaled_gradient();
  const double wanted = std::min(0.1, std::max(std::sqrt(distance), 0.1 * tolerance / distance));

  Matrix residual = -point.gradient();
  Matrix search = hessian.solve(residual);
  Matrix step = Matrix::Zero(search.rows(), search.cols());
  double alignment = dot(residual, search);
  const double enough = wanted * wanted * alignment;
  Index products = 0;
  for (; products < most_products && alignment > enough; ++products) {
    stop.check(design.comm());
    const Matrix product = design.transpose_times(by_margins(design.times(search))) +
                           problem.variances.cwiseInverse().asDiagonal() * search;
    const double curvature = dot(search, product);
    if (!(curvature > 0)) break;
    step += alignment / curvature * search;
    residual -= alignment / curvature * product;
    const Matrix preconditioned = hessian.solve(residual);
    const double before = std::exchange(alignment, dot(residual, preconditioned));
    search = preconditioned + alignment / before * search;
  }
  return {to_vector(entries(products > 0 ? step : search)), products};
}

}  // namespace

bool minimise_newton(RidgePoint& point, Hessian& hessian, double tolerance, StopToken stop) {
  const RidgeProblem& problem = point.problem();
  const bool is_diagonal = problem.family.traits().is_diagonal;
  bool refactor = !hessian.is_factored();
  for (int steps = 0; !point.is_solved(tolerance); ++steps) {
    if (steps == most_newton_steps) return false;
    stop.check(problem.design.comm());
    if (refactor) hessian.factor(point.sample_curvatures());
    const Vector from = point.coefficients();
    const Direction direction = is_diagonal ? Direction{-hessian.solve(point.gradient())}
                                            : coupled_direction(point, hessian, tolerance, stop);
    const double gradient_before = point.scaled_gradient();
    const auto length =
        wolfe_search({point.value(), point.gradient().dot(direction.step)}, [&](double tried) {
          point.move_to(from + tried * direction.step);
          return LinePoint{point.value(), point.gradient().dot(direction.step)};
        });
    if (!length) {
      point.move_to(from);
      if (refactor) return false;
    }
    refactor = point.scaled_gradient() > slowest_contraction * gradient_before ||
               repays_refactoring(problem.sizes(), direction.products);
  }
  return true;
}

}  // namespace cosift
