#pragma once

#include <vector>

#include "engine/cohort/training_set.h"

namespace cosift {

/// The preprocessing that is learned from training samples. Steps run in the order below.
struct Preparation {
  Index least_samples = 0;  ///< A feature needs this many samples above `least_value`.
  double least_value = 0;
  bool impute = false;  ///< A missing value becomes its feature's mean.
  /// For each column, the first one with its name; or empty. Of those, the highest mean is kept.
  Indices first_duplicate = {};
  Index top_variance = 0;  ///< If not zero, only this many features are kept.
  /// Rising columns that a panel must have, each the first of its name. No filter drops them.
  Indices included = {};
  std::vector<double> penalty_factors =
      {};  ///< As in a TrainingSet. An infinite one drops its column.

  /// Those of some features that bear the name of an included one.
  Indices included_among(Indices features) const;
};

/// Collective. Training samples as a Preparation leaves them. The matrix that they came from is not
/// changed, so missing values are filled only in the result, whose rows and columns keep their
/// numbers.
Samples prepared(Samples samples, const Preparation& preparation);
TrainingSet prepared(TrainingSet training, const Preparation& preparation);

/// Of the features with each name, the one with the highest mean; rising.
Indices highest_duplicates(const Indices& features, const Indices& first_duplicate,
                           const std::vector<double>& means);

}  // namespace cosift
