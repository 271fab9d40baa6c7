#pragma once

#include <optional>

#include "engine/models/study_scales.h"
#include "engine/study/assessment.h"
#include "engine/study/study.h"
#include "engine/study/transfer.h"

namespace cosift {

/// A model on new samples. Its features are the columns of the study's matrix, and its outcome,
/// classes and covariates are the cohort's.
struct PredictSpec {
  LinearModel model;
  std::vector<double> horizons = {};  ///< Times for survival probabilities.
  Transfer transfer = {};
  /// The rising positions of this rank's empty samples, if the matrix has too few of their genes
  /// to tell.
  std::optional<Indices> empty = {};
  /// By the cohort's codes, and for the matrix's columns. A study that has none is new, and is
  /// standardised by its own values.
  StudyScales study_scales = {};
  std::optional<LinearModel> without_genes = {};  ///< Of the covariates alone, for comparison.
};

struct PredictResult {
  /// Log probabilities, risks or values. An empty sample has NaN and no call.
  PredictionTable predictions = {};
  PredictionTable survival = {};              ///< A column for each horizon.
  std::optional<Assessment> assessment = {};  ///< If any sample has an outcome.
  CohortFit fit = {};
  Names warnings = {};
  Findings findings = {};
  Indices predicted = {};  ///< The samples that are not empty. Only these are assessed.

  struct Comparison {
    PredictionTable predictions;  ///< Of the samples that were predicted.
    Assessment assessment;
    Intervals differences;  ///< Its figures minus the whole model's.
  };
  std::optional<Comparison> without_genes = {};
};

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort);

/// Collective. It has no tasks, so one team is enough.
PredictResult run_predict(const PredictSpec& spec, const Study& study);

}  // namespace cosift
