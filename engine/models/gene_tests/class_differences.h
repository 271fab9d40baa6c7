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

struct ClassDifferences {
  Indices varying;
  std::vector<ClassDifference> tests;  ///< For each column of the input.
  std::vector<std::vector<double>>
      against_rest;  ///< By class and column: its mean minus the others'.
  /// By class and column, Welch's t against the rest. Only for a described set of several classes.
  std::vector<std::vector<ClassDifference>> by_class = {};
  /// By part of a model and column, the score_tests beside the covariates. Only for a described set
  /// that has some.
  std::vector<std::vector<ClassDifference>> adjusted = {};

  /// Of the positive class; with more than two, of the class that stands out most. NaN
  /// without classes, where against_rest is empty.
  double difference(Index feature, int positive) const;
};

/// Sets q from p, over the columns that vary.
void add_q(std::vector<ClassDifference>& tests, const Indices& varying);

/// Collective. The textbook tests, which are enough to rank genes; gene_tests has p-values to
/// report. One pass over the samples for classes, and a few otherwise. Weights and groups play no
/// part, and only `tests` has q.
ClassDifferences class_differences(const TrainingSet& training);

}  // namespace cosift
