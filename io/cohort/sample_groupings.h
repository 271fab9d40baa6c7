#pragma once

#include <vector>

#include "engine/checks/groupings.h"
#include "io/cohort/input_file.h"

namespace cosift {

/// The ways in which the annotations and the names put some samples of a file into sets, the surest
/// first. The columns `in_use` are passed over.
std::vector<Grouping> sample_groupings(const InputFile& file, const Indices& rows,
                                       const Names& in_use);

}  // namespace cosift
