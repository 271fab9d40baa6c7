#pragma once

#include <cstdint>

#include "engine/evaluate/gene_profile.h"
#include "engine/methods/catalogue.h"
#include "engine/models/covariate_effects.h"
#include "engine/models/gene_tests/gene_tests.h"
#include "engine/models/study_scales.h"
#include "engine/study/study.h"

namespace cosift {

/// One model, on all samples.
struct FitSpec {
  Setting setting = default_setting();
  Recipe recipe = {};
  std::uint64_t seed = 1;
  bool describe_genes = true;  ///< Whether the result has more than the model and its warnings.
};

struct FitResult {
  Fit fit = {};
  GeneProfile profile = {};  ///< Of the selected genes.
  GeneTests differences = {};
  CovariateEffects covariates_alone = {};
  CovariateEffects covariates_with_genes = {};
  Names warnings = {};
  /// If there are studies, the model takes values that these have standardised.
  StudyScales study_scales = {};
  std::optional<LinearModel> without_genes = {};  ///< Of the covariates alone, if there are any.
};

Names review(const FitSpec& spec);
StudyPlan plan_of(const FitSpec& spec, const Cohort& cohort);

/// Collective.
FitResult run_fit(const FitSpec& spec, const Study& study);

}  // namespace cosift
