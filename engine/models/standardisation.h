#pragma once

#include "engine/families/family.h"
#include "engine/matrix/moments.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// Wide enough to leave the intercept to the data, and finite so that separable classes stay so.
constexpr double fixed_term_variance = 100;

/// A prior variance for each column: `feature_variance` for all but the fixed terms.
Vector prior_variances(const Design& design, double feature_variance);

/// Collective. Sample weights at mean 1, or empty if the set has none.
Vector sample_weights(const TrainingSet& set);

/// A continuous response, less any offset, is fitted as (y − centre)/scale, so that no prior or
/// tolerance depends on its units. For the other outcomes these change nothing.
struct ResponseScale {
  double centre = 0;
  double scale = 1;

  /// Collective. The weighted mean and deviation.
  static ResponseScale of(const TrainingSet& training);
};

/// Collective. The likelihood of a set's outcome, with weights of mean 1. Two classes give the
/// logistic one of the positive class, and more the softmax.
Family joint_family(const TrainingSet& set, ResponseScale response = {});
/// Collective. The same with other weights, which are taken as they are.
Family joint_family(const TrainingSet& set, ResponseScale response, const Vector& weights);

/// The units in which a model is fitted, as learned from a training set.
struct Standardisation {
  ColumnMoments features;
  ColumnMoments covariates;
  ResponseScale response;
  bool has_intercept = true;
  bool has_offset = false;  ///< Then the last covariate counts as constant, and gets a weight of 1.

  /// Collective.
  static Standardisation of(const TrainingSet& training);

  /// For the training set or others with its columns: the intercept, which survival
  /// lacks, and the covariates that vary.
  Matrix fixed_terms(const TrainingSet& set) const;

  /// Collective. The features that vary, then those.
  Design design(const TrainingSet& set) const;

  /// A model's part, from the coefficients of the given columns of the input and of the fixed
  /// terms. Only the former need standard errors.
  LinearPredictor on_input_scale(const Indices& feature_ids, const Vector& coefficients,
                                 const Vector& std_errors, int target) const;
};

}  // namespace cosift
