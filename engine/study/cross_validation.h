#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/cohort/training_set.h"
#include "engine/evaluate/feature_tally.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/models/linear_model.h"
#include "engine/models/method.h"
#include "engine/models/pipeline.h"
#include "engine/parallel/control.h"

namespace cosift {

/// One fold's model, and what it says of the samples that it did not see. Columns that share a
/// name appear as the first of them.
struct FoldResult {
  Fit fit;
  PredictionTable held_out;        ///< Predictions in sample order; on the root only.
  std::vector<double> panel_hits;  ///< By panel size, the held-out samples predicted rightly.
};

/// Collective. Fits on the training samples. For each of the rising `panel_sizes` it also refits
/// ridge on that many of the best features.
FoldResult run_fold(const TrainingSet& cohort, const Split& split, const Setting& setting,
                    const Recipe& recipe, const Indices& panel_sizes = {},
                    const Control& control = {});

/// One repeat of a cross-validation.
struct Repeat {
  std::vector<int> fold_of;  ///< For all samples.
  std::vector<FoldResult> folds;

  /// Each sample's prediction, from the fold that held it out.
  PredictionTable out_of_fold() const;
};

/// Collective. On the root, a whole cross-validation without its models.
Repeat predict_held_out(const TrainingSet& cohort, Index folds,
                        const std::function<Split(int)>& split_of, const Setting& setting,
                        const Recipe& recipe, const Control& control);

/// Collective. The metrics of that, on the root.
Metrics cross_validate(const TrainingSet& cohort, Index folds,
                       const std::function<Split(int)>& split_of, const Setting& setting,
                       const Recipe& recipe, const Control& control);

struct CvSummary {
  Scores scores;  ///< Means over repeats, with stability and selected over all folds.
  std::vector<Metrics> by_repeat;
  std::vector<Indices> confusion;    ///< Summed over repeats; for classes.
  std::vector<FeatureUse> features;  ///< Most frequent first, then by standardised weight.
  bool converged = true;
  std::vector<FeatureUse> leaders = {};  ///< Each class's own most frequent genes.
};

/// `tally` has the folds' models, `truth` covers all samples, and `features` is the number that
/// could be selected.
CvSummary summarise(std::span<const Repeat> repeats, const FeatureTally& tally,
                    const Outcome& truth, Index features);

}  // namespace cosift
