#include "engine/solvers/newton.h"

#include "engine/solvers/line_search.h"

namespace cosift {
namespace {

// Factoring costs tens of passes over X, so an old factorisation is kept for as long as each step
// cuts the gradient to this share.
constexpr double slowest_contraction = 0.25;
constexpr int most_steps = 300;

}  // namespace

bool minimise_newton(RidgePoint& point, Hessian& hessian, double tolerance, StopToken stop) {
  bool refactor = !hessian.is_factored();
  for (int steps = 0; !point.is_solved(tolerance); ++steps) {
    if (steps == most_steps) return false;
    stop.check(point.problem().design.comm());
    if (refactor) hessian.factor(point.sample_curvatures());
    const Vector from = point.coefficients();
    const Vector direction = -hessian.solve(point.gradient());
    const double gradient_before = point.scaled_gradient();
    const auto step =
        wolfe_search({point.value(), point.gradient().dot(direction)}, [&](double length) {
          point.move_to(from + length * direction);
          return LinePoint{point.value(), point.gradient().dot(direction)};
        });
    if (!step) {
      point.move_to(from);
      if (refactor) return false;
    }
    refactor = point.scaled_gradient() > slowest_contraction * gradient_before;
  }
  return true;
}

}  // namespace cosift
