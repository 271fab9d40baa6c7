#pragma once

#include <functional>

#include "engine/models/method.h"
#include "engine/solvers/laplace.h"

namespace cosift {

/// Wide enough to leave the intercept to the data, and finite so that separable classes stay so.
constexpr double fixed_term_variance = 100;

/// A two-class model on a standardised design, with a value for each of its columns.
struct BinaryFit {
  Design design;
  Vector coefficients;
  Vector std_errors;
  bool converged = true;

  /// Collective. The posterior's mode and standard deviations.
  static BinaryFit of(const RidgeLogistic& problem, const WarmStart& start, Route route);
};

using BinaryFitter =
    std::function<BinaryFit(const Design& design, const Vector& labels, const Control& control)>;

/// Collective. Standardises, fits the positive class or each of several classes against the rest,
/// and puts the weights back on the input's scale.
Fit fit_one_against_rest(const TrainingSet& training, const Control& control,
                         const BinaryFitter& fit_binary);

/// Collective. Standardised features, the intercept and standardised covariates, with sample
/// weights of mean 1.
Design training_design(const TrainingSet& training);

/// A prior variance for each column: `feature_variance` for all but the fixed terms.
Vector prior_variances(const Design& design, double feature_variance);

}  // namespace cosift
