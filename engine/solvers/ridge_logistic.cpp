#include "engine/solvers/ridge_logistic.h"

#include <utility>

#include "engine/matrix/logistic.h"

namespace cosift {

Indices RidgeLogistic::columns_with(const Indices& features) const {
  Indices columns = features;
  for (Index j = design.features(); j < design.columns(); ++j) columns.push_back(j);
  return columns;
}

RidgeLogistic RidgeLogistic::keep(const Indices& features, std::optional<Design> kept) const {
  return {kept ? std::move(*kept) : design.keep(features), labels,
          variances(columns_with(features)),
          loadings.size() > 0 ? loadings(features, Eigen::indexing::all) : Matrix()};
}

RidgePoint::RidgePoint(const RidgeLogistic& problem, Vector coefficients, Vector curvatures)
    : problem_(&problem), column_curvatures_(std::move(curvatures)) {
  // Until h is measured, its value at zero for standardised columns stands in.
  if (column_curvatures_.size() == 0)
    column_curvatures_.setConstant(problem.design.columns(), real(problem.design.samples()) / 4);
  move_to(std::move(coefficients));
}

void RidgePoint::move_to(Vector coefficients, Precision precision) {
  if (precision == Precision::single) {
    problem_->design.step_loss(loss_, coefficients - coefficients_, problem_->labels);
  } else {
    loss_ = problem_->design.logistic_loss(coefficients, problem_->labels);
  }
  coefficients_ = std::move(coefficients);
  const Vector pull = coefficients_.cwiseQuotient(problem_->variances);
  value_ = loss_.value + coefficients_.dot(pull) / 2;
  gradient_ = loss_.gradient + pull;
  curvatures_are_current_ = false;
}

Vector RidgePoint::sample_curvatures() const {
  return problem_->design.curvatures_from(loss_.residuals);
}

const Vector& RidgePoint::column_curvatures() {
  if (!curvatures_are_current_) {
    column_curvatures_ = problem_->design.weighted_squares(sample_curvatures());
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
