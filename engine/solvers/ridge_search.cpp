#include "engine/solvers/ridge_search.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace cosift {

RidgeSearch::RidgeSearch(RidgePoint& point, SolvePlan plan, Index most_iterations)
    : point_(&point),
      plan_(plan),
      most_iterations_(most_iterations),
      start_(point.coefficients()),
      preconditioner_(precondition(point.problem(), point, plan.preconditioner)),
      lbfgs_(point.problem().design.comm(), Vector::Zero(start_.size()), plan.history,
             most_iterations),
      digits_to_go_(digits_left()) {
  advance();
}

double RidgeSearch::digits_left() const {
  return std::log(point_->scaled_gradient() / plan_.tolerance);
}

// Collective. Takes what it wanted, and sets what it wants next.
void RidgeSearch::advance() {
  RidgePoint& point = *point_;
  const auto is_solved = [&] { return point.is_solved(plan_.tolerance); };
  if (want_ == Want::check) {
    want_ = Want::nothing;
    converged_ = is_solved();
    if (converged_ || lbfgs_.iterations() >= most_iterations_) return;
    plan_.passes = Precision::full;
    plan_.preconditioner = Preconditioning::factors;
    *this = RidgeSearch(point, plan_, most_iterations_);
  } else if (point.awaits_curvatures(plan_.tolerance)) {
    want_ = Want::curvatures;
  } else if (lbfgs_.take(point.value(), preconditioner_.gradient(point.gradient()), is_solved)) {
    want_ = plan_.passes == Precision::single ? Want::step : Want::pass;
    target_ = start_ + preconditioner_.step(lbfgs_.trial());
  } else {
    converged_ = lbfgs_.converged();
    const bool is_sure =
        plan_.passes == Precision::full || (converged_ && !needs_double_check(lbfgs_.iterations()));
    want_ = is_sure ? Want::nothing : Want::check;
    target_ = point.coefficients();
  }
}

void RidgeSearch::run(const Design& whole, std::span<RidgeSearch> searches,
                      const Control& control) {
  while (!searches.empty()) {
    const Want served = std::ranges::min_element(searches, {}, &RidgeSearch::want_)->want_;
    if (served == Want::nothing) return;
    control.stop.check(whole.comm());
    std::vector<RidgePoint*> points;
    std::vector<Vector> targets;
    for (const RidgeSearch& search : searches) {
      if (search.want_ != served) continue;
      points.push_back(search.point_);
      targets.push_back(search.target_);
    }
    if (served == Want::curvatures) {
      RidgePoint::measure_together(whole, points);
    } else {
      RidgePoint::move_together(whole, points, targets,
                                served == Want::step ? Precision::single : Precision::full);
    }
    double done = 0;
    for (RidgeSearch& search : searches) {
      if (search.want_ == served) search.advance();
      const double left = search.digits_left();
      if (left < search.digits_to_go_) done += left > 0 ? 1 - left / search.digits_to_go_ : 1;
    }
    control.progress.report(done / real(searches.size()));
  }
}

}  // namespace cosift
