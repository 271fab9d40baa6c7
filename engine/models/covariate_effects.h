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
  double inflation = 1;       ///< Of the error, by the likeness of a group's samples.
  double freedom = INFINITY;  ///< Of the test.

  /// By Student's t if `freedom` is finite.
  static CovariateEffect of(double weight, double std_error, double freedom);
};

/// By part of a model, then by covariate. A reference level has nothing.
using CovariateEffects = std::vector<std::vector<CovariateEffect>>;

/// Collective. In the model of the covariates alone, by maximum likelihood. With groups an error
/// is the larger of the model's and the sandwich estimate, and too few groups give none.
CovariateEffects effects_alone(const TrainingSet& training);

/// Collective. In a model that was fitted to the set, which the root has, with neither calibration
/// nor balance. It has errors where the model is a posterior's mode, and `alone` has them too.
/// Groups widen them by as much as they do there.
CovariateEffects effects_with_genes(const TrainingSet& training, const LinearModel& model,
                                    const CovariateEffects& alone, StopToken stop = {});

}  // namespace cosift
