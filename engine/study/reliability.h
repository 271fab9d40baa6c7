#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/evaluate/pooling.h"

namespace cosift {

/// What was predicted of each of a cohort's samples, all of which have an outcome.
struct Forecast {
  const PredictionTable* predictions;
  PredictionTable survival;           ///< A column for each horizon that is scored.
  std::span<const int> fold_of = {};  ///< Empty unless it is a repeat of a cross-validation.
};

/// Samples with about the same probability of outliving a horizon.
struct SurvivalBin {
  double horizon;
  double predicted;
  Interval observed;
  Index samples;
};

/// The true positives per sample, less the false ones at the odds of the threshold, if all whose
/// probability of the event or the positive class reaches that are treated.
struct NetBenefit {
  double horizon;  ///< NaN for classes.
  double threshold;
  double of_model;
  double of_all;
};

/// Whether predictions can be taken at their word.
struct Reliability {
  Metrics metrics = {};  ///< The calibration's and the horizons', as means over the repeats.
  Intervals intervals = {};
  Intervals excess = {};   ///< Observed less expected, by the suffix of their names.
  Scores comparable = {};  ///< The horizons' Brier scores and AUCs, for paired differences.
  double spread = 0;       ///< The deviation of the scores that the slope is of.
  // These are of the first repeat.
  std::optional<double> proportional_hazards_p = {};
  std::vector<SurvivalBin> bins = {};
  std::vector<NetBenefit> benefits = {};

  static Reliability of(std::span<const Forecast> repeats, const Outcome& truth,
                        const std::vector<double>& horizons);
};

struct StudyScores {
  std::string name;
  Index samples;
  Index events;  ///< Or samples of the positive class.
  Metrics metrics;
  Interval main;  ///< Of the outcome's main metric; NaN if the study cannot have it.
};

/// The figures within each study, or within each of a few large folds that the user gave.
struct ByStudy {
  std::vector<StudyScores> studies = {};
  std::optional<PooledEstimate> pooled = {};

  static ByStudy of(std::span<const Forecast> repeats, const Cohort& cohort);
};

}  // namespace cosift
