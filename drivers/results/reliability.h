#pragma once

#include "drivers/results/record.h"
#include "engine/study/assessment.h"

namespace cosift {

/// Adds a method's calibration, its figures by study and its effect beside the covariates to its
/// entry and to the report.
void record_reliability(Record& record, ResultEntry& entry, const Assessment& assessment,
                        const Cohort& cohort);

/// Once all methods are recorded: writes studies.tsv and covariates.tsv, and adds what one method's
/// figures show to the conclusion.
void conclude_reliability(Record& record, const Assessment& assessment, const Cohort& cohort);

}  // namespace cosift
