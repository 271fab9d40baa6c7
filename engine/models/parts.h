#pragma once

#include <functional>

#include "engine/models/method.h"
#include "engine/solvers/laplace.h"

namespace cosift {

/// Wide enough to leave the intercept to the data, and finite so that separable classes stay so.
constexpr double fixed_term_variance = 100;

/// One part of a model on a standardised design, with a value for each of its columns.
struct PartFit {
  Design design;
  Vector coefficients;
  Vector std_errors;
  bool converged = true;

  /// Collective. The posterior's mode and standard deviations.
  static PartFit of(const RidgeProblem& problem, const WarmStart& start, Route route,
                    const Control& control);
};

using PartFitter =
    std::function<PartFit(const Design& design, const Family& family, const Control& control)>;

/// Collective. Standardises, fits the positive class or each of several classes against the rest,
/// and puts the weights back on the input's scale.
Fit fit_by_parts(const TrainingSet& training, const Control& control, const PartFitter& fit_part);

/// Collective. Standardised features, the intercept and standardised covariates.
Design training_design(const TrainingSet& training);

/// A prior variance for each column: `feature_variance` for all but the fixed terms.
Vector prior_variances(const Design& design, double feature_variance);

}  // namespace cosift
