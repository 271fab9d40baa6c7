#pragma once

#include <span>
#include <vector>

#include "engine/study/assessment.h"
#include "engine/study/cross_validation.h"

namespace cosift {

/// What one repeat of a cross-validation said of each sample.
struct OutOfFold {
  std::vector<int> fold_of;
  PredictionTable predictions;  ///< From the fold that held the sample out.
  Metrics metrics;
  PredictionTable survival = {};  ///< A column for each horizon.
};

/// A procedure on held-out samples.
struct Validation {
  Assessment assessment;  ///< Over all repeats, with stability and selected among the metrics.
  std::vector<OutOfFold> repeats;
  std::vector<FeatureUse> features;  ///< Most frequent first, then by standardised weight.
  bool converged = true;
  std::vector<FeatureUse> leaders = {};  ///< Each class's own most frequent genes.

  static Validation of(std::span<const Repeat> repeats, const CvSummary& summary,
                       const Cohort& cohort, const std::vector<double>& horizons = {});
};

}  // namespace cosift
