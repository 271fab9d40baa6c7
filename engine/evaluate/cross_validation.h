#pragma once

#include <span>
#include <vector>

#include "engine/evaluate/metrics.h"
#include "engine/models/linear_model.h"
#include "engine/models/method.h"
#include "engine/models/pipeline.h"
#include "engine/models/training_set.h"
#include "engine/parallel/control.h"

namespace cosift {

/// One fold's model, and what it says of the samples that it did not see. Columns that share a
/// name appear as the first of them.
struct FoldOutcome {
  Fit fit;
  ClassTable held_out;             ///< Log probabilities in sample order; on the root only.
  std::vector<double> panel_hits;  ///< By panel size, the held-out samples predicted rightly.
};

/// Collective. Fits on the training samples. For each of the rising `panel_sizes` it also refits
/// ridge on that many of the best features.
FoldOutcome run_fold(const TrainingSet& cohort, const Split& split, const Setting& setting,
                     const Recipe& recipe, const Indices& panel_sizes = {},
                     const Control& control = {});

/// Collective. The metrics of a whole cross-validation, on the root.
Metrics cross_validate(const TrainingSet& cohort, const std::vector<Split>& splits,
                       const Setting& setting, const Recipe& recipe, const Control& control);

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
  Scores scores;  ///< Means over repeats, with stability and selected over all folds.
  std::vector<Metrics> by_repeat;
  std::vector<Indices> confusion;    ///< Summed over repeats.
  std::vector<FeatureUse> features;  ///< Most frequent first, then by standardised weight.
  bool converged = true;
};

/// `labels` covers all samples, and `features` is the number that could be selected.
CvSummary summarise(std::span<const Repeat> repeats, std::span<const int> labels, int positive,
                    Index features);

}  // namespace cosift
