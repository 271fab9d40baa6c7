#pragma once

#include <vector>

#include "engine/evaluate/metrics.h"
#include "engine/methods/method.h"

namespace cosift {

/// One fold's model, and what it says of the samples that it did not see.
struct FoldOutcome {
  Fit fit;
  ClassTable held_out;  ///< Log probabilities in sample order; on the root only.
};

/// Collective. Fits on the samples outside `fold`. `fold_of` covers this rank's samples.
FoldOutcome run_fold(const TrainingSet& cohort, std::span<const int> fold_of, int fold,
                     const Setting& setting, const Progress& progress = {});

/// One repeat of a cross-validation.
struct Repeat {
  std::vector<int> fold_of;  ///< For all samples.
  std::vector<FoldOutcome> folds;

  /// Each sample's log probabilities, from the fold that held it out.
  ClassTable out_of_fold() const;
};

struct FeatureUse {
  Index feature = 0;
  double frequency = 0;    ///< The share of folds that selected it.
  double mean_weight = 0;  ///< Over those folds, on the input's scale.
  int target = 0;          ///< The class that the weight is for: the one that used it most.
};

struct CvSummary {
  Metrics metrics;  ///< Means over repeats, with stability and selected over all folds.
  std::vector<Metrics> by_repeat;
  std::vector<FeatureUse> features;  ///< Most frequent first, then by standardised weight.
  bool converged = true;
};

/// `labels` covers all samples, and `features` is the number of columns.
CvSummary summarise(std::span<const Repeat> repeats, std::span<const int> labels, Index features);

}  // namespace cosift
