#pragma once

#include <optional>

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
};

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort);

/// Collective. It has no tasks, so one team is enough.
PredictResult run_predict(const PredictSpec& spec, const Study& study);

}  // namespace cosift
