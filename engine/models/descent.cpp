#include "engine/models/descent.h"

#include <cmath>
#include <ranges>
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
      mode_{.coefficients = null_model_,
            .products = Matrix::Zero(problem_.design.local_samples(), null_model_.cols())},
      kept_(sequence(problem_.design.features())),
      strengths_(Vector::Ones(std::ssize(kept_))) {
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
    const Mode mode = find_mode(fixed, {zero}, {.stop = stop});
    terms += mode.coefficients;
    converged_ = mode.converged;
  }
  null_model_.bottomRows(terms.rows()) = terms;
  problem_.family = problem_.family.with_offsets(design.times(terms));
}

void Descent::step_to(Index size, const Control& control) {
  control.stop.check(problem_.design.comm());
  survivors_ = best_of(entries(strengths_), size);
  mode_ = mode_.keep(problem_.columns_with(survivors_));
  strengths_ = Vector(strengths_(survivors_));
  kept_ = pick(kept_, survivors_);
  problem_ = problem_.keep(survivors_);

  set_priors();
  solve(control);
  strengths_ = mode_.coefficients.topRows(std::ssize(kept_)).rowwise().norm();
  rungs_.push_back({kept_, strengths_});
  control.progress.report(1);
}

Indices Descent::strongest(Index count) const {
  Indices order;
  std::vector<bool> is_placed(null_model_.rows());
  for (const auto& [features, strengths] : rungs_ | std::views::reverse) {
    if (std::ssize(order) >= count) break;
    const Indices left =
        where(std::ssize(features), [&](Index j) { return !is_placed[features[j]]; });
    const Vector scores = strengths(left);
    for (const Index j : pick(left, best_first(entries(scores)))) {
      order.push_back(features[j]);
      is_placed[features[j]] = true;
    }
  }
  return first_of(std::move(order), count);
}

// γ ∝ s^0.75, by square roots, which every processor rounds alike.
void Descent::set_priors() {
  const Array roots = strengths_.array().max(least_strength).sqrt();
  const Array shares = roots * roots.sqrt();
  problem_.variances.head(shares.size()) =
      budget_ * std::sqrt(real(shares.size())) * shares / shares.sum();
}

void Descent::solve(const Control& control) {
  if (const SavedState* saved = control.checkpoint.saved()) {
    mode_ = {problem_.by_column(to_vector(saved->at("coefficients")))};
    converged_ = saved->at("converged").at(0) != 0;
    return;
  }
  mode_ = find_mode(problem_, mode_, control);
  converged_ = converged_ && mode_.converged;
  control.checkpoint.save(
      {{"coefficients", to_list(mode_.coefficients)}, {"converged", {real(converged_)}}});
}

Matrix Descent::rung_model() const {
  const Index fixed = problem_.design.fixed_terms();
  Matrix whole = Matrix::Zero(null_model_.rows(), null_model_.cols());
  whole(kept_, all) = mode_.coefficients.topRows(std::ssize(kept_));
  whole.bottomRows(fixed) = mode_.coefficients.bottomRows(fixed);
  return whole;
}

}  // namespace cosift
