#pragma once

#include <string>

#include "drivers/run/job.h"
#include "engine/study/transfer.h"
#include "io/cohort/loading.h"

namespace cosift {

// Warnings about input that can be read, and is unlikely to be what the user meant.

/// Collective. As `load`, and warns if it takes logarithms of values that are logarithms already.
/// `mend` ends that warning.
Samples load_with_warnings(const Job& job, const Communicator& team, const InputFile& file,
                           const Indices& my_rows, Loading& loading, RowMatrix raw,
                           std::string_view mend);

/// Collective. Warns if a model of logarithms was given values that are not.
void check_logarithms(const Job& job, const Samples& samples, const LinearModel& model,
                      const CohortFit& fit);

/// Warns if the positive one of two classes, chosen by default, is named like the controls.
void check_positive(Console& console, const Names& classes, int positive);

}  // namespace cosift
