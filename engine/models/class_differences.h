#pragma once

#include <vector>

#include "engine/base/index.h"
#include "engine/cohort/training_set.h"

namespace cosift {

/// How one feature, taken alone, goes with the outcome.
struct ClassDifference {
  /// Welch's t of the positive class, or one-way F for more than two; the z of Cox's score test; or
  /// the t of the correlation with a response.
  double statistic = 0;
  double p = 1;
  double q = 1;  ///< Benjamini-Hochberg, over the features in use that vary.
};

/// A feature that is surely higher in a class than in the rest.
struct Marker {
  Index feature;
  ClassDifference test;  ///< The weaker of Welch's t and Student's.
};

struct ClassDifferences {
  Indices varying;
  std::vector<ClassDifference> tests;  ///< For each column of the input.
  std::vector<std::vector<double>>
      against_rest;  ///< By class and column: its mean minus the others'.
  /// By class and column, Welch's t against the rest. Only for a described set of several classes.
  std::vector<std::vector<ClassDifference>> by_class = {};
  std::vector<std::vector<Marker>> markers = {};  ///< Likewise by class, the clearest first.
  /// By part of a model and column, the score_tests beside the covariates. Only for a described set
  /// that has some.
  std::vector<std::vector<ClassDifference>> adjusted = {};

  /// Of the positive class; with more than two, of the class that stands out most. NaN
  /// without classes, where against_rest is empty.
  double difference(Index feature, int positive) const;
};

/// Collective. One pass over the samples for classes, and a few otherwise. Weights play no
/// part.
ClassDifferences class_differences(const TrainingSet& training);

}  // namespace cosift
