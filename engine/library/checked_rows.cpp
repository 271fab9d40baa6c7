#include "engine/library/checked_rows.h"

#include "engine/checks/gap_codes.h"
#include "engine/checks/outcome_leaks.h"
#include "engine/checks/survival_columns.h"

namespace cosift {

void require_no_gap_code(const Samples& samples) {
  if (const auto codes = matrix_gap_codes(samples.comm, samples.matrix); !codes.empty())
    throw input_error("{}. Impute it, or turn the checks off if it is real.", codes[0].cause);
}

CheckedRows CheckedRows::of(Samples samples, Cohort& cohort, const Checks& checks) {
  const Communicator comm = samples.comm;
  if (!comm.from_root(checks.enabled)) return {samples, {}};
  const bool learns = comm.from_root(cohort.outcome.size() > 0);
  comm.on_root([&] { learns ? cohort.check_learnable() : cohort.check_comparable(); });
  comm.on_root([&] { require_follow_up_times(cohort.outcome, "the outcome"); });
  require_no_gap_code(samples);

  Names measured;
  for (const Index column : checks.measured) measured.push_back(cohort.gene_name(column));
  const OutcomeLeaks leaks = outcome_leaks(samples, cohort.outcome, cohort.gene_name, measured);
  for (const Index column : comm.from_root(leaks.set_aside)) std::erase(samples.features, column);
  cohort.genes = std::ssize(samples.features);

  const CheckedCohort checked =
      check_cohort(cohort, samples, {learns, comm.from_root(checks.independent)});
  cohort.samples = comm.from_root(cohort.samples);
  return {without_samples(samples, comm.from_root(checked.left_out)),
          concatenated(leaks.findings, checked.findings)};
}

}  // namespace cosift
