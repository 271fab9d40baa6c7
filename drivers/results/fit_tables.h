#pragma once

#include <string>
#include <vector>

#include "drivers/results/record.h"
#include "engine/study/fit.h"
#include "io/cohort/covariates.h"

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
void write_covariates(Record& record, Json& details, const FitResult& result,
                      const std::vector<CovariateTerm>& terms, const Cohort& cohort);

/// For each term, the position of its covariate's first level, or no_reference for a number.
Indices reference_levels(const std::vector<CovariateTerm>& terms);

/// The rows of one of a fit's tables that are about a part of the model.
Indices rows_of_part(const Fit& fit, const std::string& table, Index part);

}  // namespace cosift
