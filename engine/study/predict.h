#pragma once

#include <optional>

#include "engine/study/assessment.h"
#include "engine/study/study.h"

namespace cosift {

/// A model on new samples. Its features are the columns of the study's matrix, and its classes and
/// covariates are the cohort's.
struct PredictSpec {
  LinearModel model;
};

struct PredictResult {
  ClassTable predictions = {};                ///< Log probabilities.
  std::optional<Assessment> assessment = {};  ///< If any sample has a label.
  Names warnings = {};
};

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort);

/// Collective. It has no tasks, so one team is enough.
PredictResult run_predict(const PredictSpec& spec, const Study& study);

}  // namespace cosift
