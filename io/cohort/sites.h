#pragma once

#include <string>
#include <vector>

#include "engine/cohort/cohort.h"
#include "io/cohort/covariates.h"

namespace cosift {

/// The annotations that give a model's strata and studies, and their values in training. One that
/// is not used has an empty name.
struct Sites {
  std::string strata_column = {};
  std::string study_column = {};
  Names levels = {};
  Names studies = {};

  static Sites of(const InputFile& file, const Indices& rows, const std::string& strata_column,
                  const std::string& study_column);

  /// Each study's intercept. For survival there are none, as it has a baseline hazard instead.
  std::vector<CovariateTerm> terms(OutcomeKind outcome) const;

  /// Gives a cohort of `rows` its covariates, strata and studies. Refuses a stratum that was not in
  /// training. Other studies come after those of training, and a file without their column is one.
  void describe(Cohort& cohort, const InputFile& file, const Indices& rows,
                const std::vector<CovariateTerm>& terms) const;
};

}  // namespace cosift
