#include "engine/models/descent.h"

#include <cmath>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/solvers/common_factors.h"

namespace cosift {
namespace {

using Eigen::indexing::all;

// Keeps 1/γ finite for a weight of exactly zero.
constexpr double least_strength = 1e-100;

// Two classes are fitted as the difference of their two columns, whose variance is twice a
// column's.
double variance_factor(const TrainingSet& training) {
  return training.classes == 2 ? 2 : 1;
}

// c, about the loss's curvature at the null model.
double curvature_constant(const TrainingSet& training) {
  if (training.outcome == Outcome::classes) return 1 / real(training.classes);
  return training.outcome == Outcome::survival ? 1 : 0.5;
}

RidgeProblem whole_problem(const TrainingSet& training, const Standardisation& units) {
  const Design design = units.design(training);
  return {design, joint_family(training, units.response),
          variance_factor(training) * prior_variances(design, 1), common_factors(design)};
}

}  // namespace

Descent::Descent(const TrainingSet& training, Standardisation units, StopToken stop)
    : units_(std::move(units)),
      problem_(whole_problem(training, units_)),
      budget_(variance_factor(training) / (8 * curvature_constant(training))),
      null_model_(Matrix::Zero(problem_.design.columns(), problem_.family.columns())),
      coefficients_(null_model_),
      kept_(sequence(problem_.design.features())),
      strengths_(Vector::Ones(std::ssize(kept_))),
      places_(kept_),
      order_(kept_) {
  fit_null_model(stop);
}

void Descent::fit_null_model(StopToken stop) {
  RidgeProblem fixed = problem_.keep({});
  const Design& design = fixed.design;
  const Matrix zero = Matrix::Zero(design.columns(), fixed.family.columns());
  Matrix terms = zero;
  if (units_.has_intercept) terms.row(0) = fixed.family.null_margins();
  if (!units_.covariates.varying().empty()) {
    fixed.family = fixed.family.with_offsets(design.times(terms));
    const Mode mode = find_mode(fixed, zero, design.times(zero), {.stop = stop});
    terms += mode.coefficients;
    converged_ = mode.converged;
  }
  null_model_.bottomRows(terms.rows()) = terms;
  problem_.family = problem_.family.with_offsets(design.times(terms));
}

void Descent::step_to(Index size, const Control& control) {
  control.stop.check(problem_.design.comm());
  const Matrix products = problem_.design.times(coefficients_);
  const Indices positions = where(std::ssize(kept_), [&](Index j) { return places_[j] < size; });
  coefficients_ = Matrix(coefficients_(problem_.columns_with(positions), all));
  strengths_ = Vector(strengths_(positions));
  kept_ = pick(kept_, positions);
  problem_ = problem_.keep(positions);

  set_priors();
  solve(products, control);
  strengths_ = coefficients_.topRows(std::ssize(kept_)).rowwise().norm();
  const Indices ranked = best_first(entries(strengths_));
  for (Index place = 0; place < std::ssize(ranked); ++place) {
    places_[ranked[place]] = place;
    order_[place] = kept_[ranked[place]];
  }
  control.progress.report(1);
}

// γ ∝ s^0.75, by square roots, which every processor rounds alike.
void Descent::set_priors() {
  const Array roots = strengths_.array().max(least_strength).sqrt();
  const Array shares = roots * roots.sqrt();
  problem_.variances.head(shares.size()) =
      budget_ * std::sqrt(real(shares.size())) * shares / shares.sum();
}

void Descent::solve(const Matrix& products, const Control& control) {
  if (const SavedState* saved = control.checkpoint.saved()) {
    coefficients_ = problem_.by_column(to_vector(saved->at("coefficients")));
    converged_ = saved->at("converged").at(0) != 0;
    return;
  }
  Mode mode = find_mode(problem_, coefficients_, products, control);
  coefficients_ = std::move(mode.coefficients);
  converged_ = converged_ && mode.converged;
  control.checkpoint.save(
      {{"coefficients", to_list(coefficients_)}, {"converged", {real(converged_)}}});
}

Matrix Descent::rung_model() const {
  const Index fixed = problem_.design.fixed_terms();
  Matrix whole = Matrix::Zero(null_model_.rows(), null_model_.cols());
  whole(kept_, all) = coefficients_.topRows(std::ssize(kept_));
  whole.bottomRows(fixed) = coefficients_.bottomRows(fixed);
  return whole;
}

}  // namespace cosift
