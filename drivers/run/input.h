#pragma once

#include <string>
#include <vector>

#include "drivers/run/job.h"
#include "engine/cohort/cohort.h"
#include "io/cohort/covariates.h"
#include "io/cohort/input_file.h"
#include "io/cohort/outcomes.h"
#include "io/source/labels.h"

namespace cosift {

/// DATA, and how it is read.
struct DataOptions {
  Names paths;
  InputOptions input;
};

/// With a model's classes and levels as real values, even those that look like marks for missing.
DataOptions with_levels(DataOptions options, const Names& classes,
                        const std::vector<CovariateTerm>& covariates);

/// Collective. Prints the warnings about the file.
InputFile open_input(const Job& job, DataOptions options);

/// Which annotation holds the classes.
struct LabelOptions {
  using Case = LetterCase;

  std::string column = {};  ///< Empty if there is none.
  Names classes = {};       ///< If not empty, the only ones in use.
  Case letter_case = Case::refuse;
};

/// For every sample of the file.
Labels chosen_labels(const LabelOptions& options, const InputFile& file);

/// "ALL (27), AML (11)".
std::string describe_classes(const Labels& labels);

/// "104 events, 76 censored; times from 0.02 to 21.8", or "from 12 to 27".
std::string describe_values(const Outcome& outcome);

/// As summary.json has it.
std::string outcome_name(OutcomeKind outcome);

/// Gives the cohort the outcomes of some of the file's samples.
void adopt_outcomes(Cohort& cohort, const SampleOutcomes& outcomes, const Indices& rows,
                    const OutcomeColumns& columns);

}  // namespace cosift
