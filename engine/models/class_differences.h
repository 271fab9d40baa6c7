#pragma once

#include <vector>

#include "engine/base/index.h"
#include "engine/models/training_set.h"

namespace cosift {

/// How one feature differs between the classes.
struct ClassDifference {
  double statistic = 0;  ///< Welch's t of the positive class, or one-way F for more than two.
  double p = 1;
  double q = 1;  ///< Benjamini-Hochberg, over the features in use that vary.
};

struct ClassDifferences {
  Indices varying;
  std::vector<ClassDifference> tests;  ///< For each column of the input.
  std::vector<std::vector<double>>
      against_rest;  ///< By class and column: its mean minus the others'.

  /// Of the positive class; with more than two, of the class that stands out most.
  double difference(Index feature, int positive) const;
};

/// Collective. One pass over the samples. Weights and covariates play no part.
ClassDifferences class_differences(const TrainingSet& training);

}  // namespace cosift
