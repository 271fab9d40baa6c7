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

/// What `susie` found for a part of the model, or null.
const Inclusion* inclusion_of(const Fit& fit, std::size_t part);

}  // namespace cosift
