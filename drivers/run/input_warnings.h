#pragma once

#include <string>

#include "drivers/run/job.h"
#include "io/cohort/loading.h"

namespace cosift {

// Warnings about input that can be read, and is unlikely to be what the user meant.

/// Collective. As `load`, and warns if it takes logarithms of values that are logarithms already.
/// `mend` ends that warning.
Samples load_with_warnings(const Job& job, const Communicator& team, const InputFile& file,
                           const Indices& my_rows, Loading& loading, RowMatrix raw,
                           std::string_view mend);

/// Collective. On the root, whether the values that were read from some of a file's features look
/// like logarithms.
bool look_like_logarithms(const Communicator& comm, const Source& source, const RowMatrix& raw);

/// Whether a file's first samples have fractions, and nothing above a percentage.
bool has_small_fractions(const Source& source);

/// Warns if the positive one of two classes, chosen by default, is named like the controls.
void check_positive(Console& console, const Names& classes, int positive);

}  // namespace cosift
