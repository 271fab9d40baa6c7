#include "engine/solvers/quadratic_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cosift {

QuadraticModel QuadraticModel::dense(Matrix hessian) {
  QuadraticModel model;
  model.dense_ = std::move(hessian);
  return model;
}

QuadraticModel QuadraticModel::low_rank(Vector diagonal, const Matrix& factors) {
  QuadraticModel model;
  model.diagonal_ = std::move(diagonal);
  model.terms_ = factors.transpose();
  model.signs_ = Vector::Ones(factors.cols());
  return model;
}

void QuadraticModel::add_term(const Vector& direction, double sign) {
  if (dense_.size() > 0) {
    dense_.noalias() += sign * direction * direction.transpose();
    return;
  }
  const Index count = signs_.size();
  terms_.conservativeResize(count + 1, Eigen::NoChange);
  signs_.conservativeResize(count + 1);
  terms_.row(count) = direction;
  signs_[count] = sign;
}

void QuadraticModel::update(const Vector& step, const Vector& gradient_change) {
  const Vector predicted = dense_.size() > 0
                               ? Vector(dense_ * step)
                               : Vector(diagonal_.cwiseProduct(step) +
                                        terms_.transpose().lazyProduct(
                                            Vector(signs_.cwiseProduct(terms_.lazyProduct(step)))));
  const double seen = step.dot(gradient_change);
  const double expected = step.dot(predicted);
  ++updates_;
  if (expected <= 0 || seen <= 1e-6 * expected) return;
  add_term(gradient_change / std::sqrt(seen), 1);
  add_term(predicted / std::sqrt(expected), -1);
}

Vector QuadraticModel::minimise(const Vector& b, const Vector& gradient, const Vector& l1,
                                double tolerance) const {
  constexpr int most_sweeps = 2000;
  const bool is_dense = dense_.size() > 0;
  const Matrix signed_terms = signs_.asDiagonal() * terms_;
  const Vector curvatures =
      is_dense ? Vector(dense_.diagonal())
               : Vector(diagonal_ + terms_.cwiseProduct(signed_terms).colwise().sum().transpose());
  Vector point = b;
  Vector pull = Vector::Zero(is_dense ? b.size() : signs_.size());  // Bδ, or the terms times δ.
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double worst = 0;
    for (Index j = 0; j < b.size(); ++j) {
      const double slope =
          gradient[j] +
          (is_dense ? pull[j] : diagonal_[j] * (point[j] - b[j]) + signed_terms.col(j).dot(pull));
      const double free = curvatures[j] * point[j] - slope;
      // The margin keeps a copy of an active feature from entering by rounding alone.
      const double next = std::abs(free) <= l1[j] * (1 + 1e-10)
                              ? 0
                              : (free - std::copysign(l1[j], free)) / curvatures[j];
      const double move = next - std::exchange(point[j], next);
      if (move == 0) continue;
      pull += move * (is_dense ? dense_ : terms_).col(j);
      worst = std::max(worst, std::abs(move) * curvatures[j]);
    }
    if (worst < tolerance) break;
  }
  return point;
}

}  // namespace cosift
