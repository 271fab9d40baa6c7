#include "engine/solvers/margin_search.h"

#include <cmath>
#include <memory>
#include <utility>

namespace cosift {
namespace {

struct Place {
  Vector coefficients;
  Matrix margins;
};

// Collective. To about a hundredth of itself.
double best_share(const Place& from, const RidgePoint& to) {
  constexpr int bisections = 9;
  const RidgeProblem& problem = to.problem();
  const Communicator& comm = problem.design.comm();
  const Matrix move = to.loss().margins - from.margins;
  const Vector step = to.coefficients() - from.coefficients;
  const Vector pull = step.cwiseQuotient(problem.weight_variances());
  const double prior_slope = comm.from_root(pull.dot(from.coefficients));
  const double prior_curvature = comm.from_root(pull.dot(step));
  double low = 1e-3;
  double high = 1;
  for (int k = 0; k < bisections; ++k) {
    const double share = std::sqrt(low * high);
    const Loss loss = problem.family.at(from.margins + share * move);
    const double slope =
        comm.sum(loss.residuals.cwiseProduct(move).sum()) + prior_slope + share * prior_curvature;
    (slope < 0 ? low : high) = share;
  }
  return std::sqrt(low * high);
}

}  // namespace

Objective with_margin_search(Objective objective, const RidgePoint& point) {
  // On few columns a pass costs little more than the loss itself.
  if (!is_large(point.problem().sizes())) return objective;
  const auto before = std::make_shared<Place>();
  return {[before, &point, evaluate = std::move(objective.evaluate)](const Vector& x,
                                                                     Vector& gradient) {
            before->coefficients = point.coefficients();
            before->margins = point.loss().margins;
            return evaluate(x, gradient);
          },
          std::move(objective.is_solved), [before, &point] { return best_share(*before, point); }};
}

}  // namespace cosift
