#pragma once

#include "drivers/cli/arguments.h"
#include "drivers/commands/reading_options.h"
#include "drivers/run/cohort_file.h"
#include "drivers/run/destination.h"

namespace cosift {

// The options that make a cohort of a file, as types.

/// Refuses more than one outcome, and half of one.
OutcomeColumns outcome_columns(const Arguments& arguments);
/// `covariates` are a model's, beside any that the options name.
SubsetOptions subset_options(const Arguments& arguments, Names covariates = {});
GeneOptions gene_options(const Arguments& arguments);
CohortOptions cohort_options(const Arguments& arguments, CohortOptions::LabelUse use);

/// -o, with every file that the arguments name as input, and `more_inputs`.
Destination destination_of(const Arguments& arguments, const Names& more_inputs = {});

}  // namespace cosift
