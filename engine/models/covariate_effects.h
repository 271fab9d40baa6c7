#pragma once

#include <cmath>
#include <vector>

#include "engine/models/method.h"

namespace cosift {

/// A covariate's weight per unit, or a level's against its reference, with Wald's 95% interval and
/// test. What is not known is NaN.
struct CovariateEffect {
  double weight = NAN;
  double std_error = NAN;
  double low = NAN;
  double high = NAN;
  double p = NAN;

  /// By Student's t if `freedom` is finite.
  static CovariateEffect of(double weight, double std_error, double freedom);
};

/// By part of a model, then by covariate. A reference level has nothing.
using CovariateEffects = std::vector<std::vector<CovariateEffect>>;

/// Collective. In the model of the covariates alone, by maximum likelihood.
CovariateEffects effects_alone(const TrainingSet& training);

/// In a model that was fitted to a described set with these references.
CovariateEffects effects_with_genes(const Fit& fit, const Indices& references);

}  // namespace cosift
