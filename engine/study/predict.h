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
};

struct PredictResult {
  PredictionTable predictions = {};           ///< Log probabilities, risks or values.
  PredictionTable survival = {};              ///< A column for each horizon.
  std::optional<Assessment> assessment = {};  ///< If any sample has an outcome.
  CohortFit fit = {};
  Names warnings = {};
};

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort);

/// Collective. It has no tasks, so one team is enough.
PredictResult run_predict(const PredictSpec& spec, const Study& study);

}  // namespace cosift
