#include "engine/solvers/ridge_problem.h"

#include <utility>
#include <vector>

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
  if (coefficients.size() > 0) move_to(std::move(coefficients));
}

void RidgePoint::move_to(Vector coefficients, Precision precision) {
  if (precision == Precision::single) {
    problem_->family.step(problem_->design, loss_, coefficients - coefficients_);
  } else {
    loss_ = problem_->family.at(problem_->design, coefficients);
  }
  arrive_at(std::move(coefficients));
}

void RidgePoint::arrive_at(Vector coefficients) {
  // A check in double stays where the steps ended.
  curvatures_are_current_ = curvatures_are_current_ && coefficients == coefficients_;
  coefficients_ = std::move(coefficients);
  const Vector pull = coefficients_.cwiseQuotient(problem_->variances);
  value_ = loss_.value + coefficients_.dot(pull) / 2;
  gradient_ = to_vector(entries(loss_.gradient)) + pull;
}

const Indices& RidgePoint::columns_in(const Design& whole) {
  if (columns_in_whole_.empty())
    columns_in_whole_ =
        concatenated(positions_in(whole.feature_ids(), problem_->design.feature_ids()),
                     sequence({whole.features(), whole.columns()}));
  return columns_in_whole_;
}

void RidgePoint::move_together(const Design& whole, std::span<RidgePoint* const> points,
                               std::span<const Vector> targets, Precision precision) {
  if (points.size() == 1) return points[0]->move_to(targets[0], precision);
  const Index count = std::ssize(points);
  Matrix steps = Matrix::Zero(whole.columns(), count);
  Loss joint{0, steps, Matrix(whole.local_samples(), count), Matrix(whole.local_samples(), count)};
  std::vector<kernels::RowRule> rules;
  for (Index k = 0; k < count; ++k) {
    RidgePoint& point = *points[k];
    const auto& [design, family, variances, loadings] = *point.problem_;
    if (precision == Precision::full) point.loss_ = family.before_any_pass(design);
    steps(point.columns_in(whole), k) =
        precision == Precision::full ? targets[k] : Vector(targets[k] - point.coefficients_);
    joint.margins.col(k) = point.loss_.margins;
    joint.residuals.col(k) = point.loss_.residuals;
    rules.push_back(family.rule());
  }
  Vector values = Vector::Zero(count);
  whole.add_pass(
      precision, steps,
      [&](const kernels::Batch& batch) {
        for (Index k = 0; k < count; ++k)
          values[k] += rules[k]({batch.first, batch.stride, batch.count,
                                 batch.margins.subspan(k, 1), batch.residuals.subspan(k, 1)});
        return 0.0;
      },
      joint);
  whole.comm().sum(entries(values));
  for (Index k = 0; k < count; ++k) {
    RidgePoint& point = *points[k];
    point.loss_ = {values[k], point.loss_.gradient + joint.gradient(point.columns_in(whole), k),
                   joint.margins.col(k), joint.residuals.col(k)};
    point.arrive_at(targets[k]);
  }
}

void RidgePoint::measure_together(const Design& whole, std::span<RidgePoint* const> points) {
  Matrix z(whole.local_samples(), points.size());
  for (Index k = 0; k < z.cols(); ++k) z.col(k) = points[k]->sample_curvatures();
  const Matrix h = whole.weighted_squares(z);
  for (Index k = 0; k < z.cols(); ++k) {
    points[k]->column_curvatures_ = h(points[k]->columns_in(whole), k);
    points[k]->curvatures_are_current_ = true;
  }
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

// An older h is good enough to say no, and spares a pass.
bool RidgePoint::awaits_curvatures(double tolerance) const {
  return !trusts_known_ && !curvatures_are_current_ && scaled_gradient() < tolerance;
}

bool RidgePoint::is_solved(double tolerance) {
  if (awaits_curvatures(tolerance)) column_curvatures();
  return scaled_gradient() < tolerance;
}

}  // namespace cosift
