#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "drivers/results/record.h"
#include "engine/study/fit.h"
#include "io/model/model_file.h"

namespace cosift {

// The tables of a fit, each with its charts and its lines for the console. One that the fit has
// nothing for is left out. Those that return text give a sentence for the conclusion.

/// features.tsv.
void write_features(Record& record, const FitResult& result, const Cohort& cohort,
                    const std::string& method);
/// The method's own tables, each as NAME.tsv.
std::string write_method_tables(Record& record, Json& details, const FitSpec& spec, const Fit& fit,
                                const Cohort& cohort);
/// sets.tsv.
std::string write_sets(Record& record, Json& details, const Fit& fit, const Cohort& cohort);
/// path.tsv.
std::string write_path(Record& record, Json& details, const Fit& fit, const Cohort& cohort);
/// markers.tsv.
void write_markers(Record& record, const FitResult& result, const Cohort& cohort);
/// covariates.tsv.
void write_covariates(Record& record, Json& details, const FitResult& result, const Cohort& cohort);
/// signature.tsv, baseline.tsv and study_scales.tsv, and the formula of a short panel.
void write_signature(Record& record, const StoredModel& stored, const Cohort& cohort);

/// How an outcome's effects are given: as the exponent of a weight, or for a response as the
/// weight.
struct EffectScale {
  std::string name;
  bool is_ratio;

  static EffectScale of(OutcomeKind outcome);
  double operator()(double weight) const { return is_ratio ? std::exp(weight) : weight; }
  /// To the table of covariates. `labels` are its covariate, reference, class and model.
  void add_row(Record& record, const Names& labels, const CovariateEffect& effect,
               bool has_ratio = true) const;
};

/// The covariates that have an effect of their own, each with the level that it is compared with.
std::vector<std::pair<Index, std::string>> listed_covariates(const Cohort& cohort);

/// The rows of one of a fit's tables that are about a part of the model.
Indices rows_of_part(const Fit& fit, const std::string& table, Index part);

}  // namespace cosift
