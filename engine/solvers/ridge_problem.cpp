#include "engine/solvers/ridge_problem.h"

#include <utility>

namespace cosift {

Indices RidgeProblem::columns_with(const Indices& features) const {
  Indices columns = features;
  for (Index j = design.features(); j < design.columns(); ++j) columns.push_back(j);
  return columns;
}

RidgeProblem RidgeProblem::keep(const Indices& features, std::optional<Design> kept) const {
  return {kept ? std::move(*kept) : design.keep(features), family,
          variances(columns_with(features)),
          loadings.size() > 0 ? loadings(features, Eigen::indexing::all) : Matrix()};
}

RidgePoint::RidgePoint(const RidgeProblem& problem, Vector coefficients, Vector curvatures)
    : problem_(&problem), column_curvatures_(std::move(curvatures)) {
  // Until h is measured, its typical value for standardised columns stands in.
  if (column_curvatures_.size() == 0)
    column_curvatures_.setConstant(
        problem.variances.size(),
        real(problem.design.samples()) * problem.family.traits().typical_curvature);
  move_to(std::move(coefficients));
}

void RidgePoint::move_to(Vector coefficients, Precision precision) {
  if (precision == Precision::single) {
    problem_->family.step(problem_->design, loss_, coefficients - coefficients_);
  } else {
    loss_ = problem_->family.at(problem_->design, coefficients);
  }
  // A check in double stays where the steps ended.
  curvatures_are_current_ = curvatures_are_current_ && coefficients == coefficients_;
  coefficients_ = std::move(coefficients);
  const Vector pull = coefficients_.cwiseQuotient(problem_->variances);
  value_ = loss_.value + coefficients_.dot(pull) / 2;
  gradient_ = to_vector(entries(loss_.gradient)) + pull;
}

const Vector& RidgePoint::column_curvatures() {
  if (!curvatures_are_current_) {
    column_curvatures_ = problem_->design.weighted_squares(sample_curvatures()).reshaped();
    curvatures_are_current_ = true;
  }
  return column_curvatures_;
}

double RidgePoint::scaled_gradient() const {
  const Array diagonal = column_curvatures_ + problem_->variances.cwiseInverse();
  return (gradient().array().abs() / diagonal.sqrt()).maxCoeff<Eigen::PropagateNaN>();
}

bool RidgePoint::is_solved(double tolerance) {
  // An older h is good enough to say no, and spares a pass.
  if (!(scaled_gradient() < tolerance)) return false;
  if (!trusts_known_) column_curvatures();
  return scaled_gradient() < tolerance;
}

}  // namespace cosift
