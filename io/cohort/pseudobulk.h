#pragma once

#include "io/cohort/input_file.h"

namespace cosift {

/// Collective. The file with one sample for each combination of the annotations `keys`, which holds
/// the sum of its cells' counts. Each rank reads its share of the cells a block at a time, and all
/// hold the sums. Refuses values that are not counts, and a column `in_use` that varies within
/// a sum, and sums that need more than a rank's `memory`. The source's warnings are the new ones
/// only.
Source pseudobulk(const Communicator& comm, const InputFile& file, const Names& keys,
                  const Names& in_use, Index memory, const Progress& progress);

}  // namespace cosift
