#pragma once

#include <string>

#include "drivers/run/in_memory.h"

namespace cosift::package {

// A list of genes in memory has no folder that tells where it came from. So the process remembers
// what its last runs chose, and on which samples. All of this is for the root.

/// The same for a copy of the array in any layout, and cheap for a large one.
std::string print_of_array(const Source& data);

/// After a run that learned from outcomes.
void remember_choice(const InMemory& finished);

/// With the runs that put these genes first. `data` is null for a file.
Overlap overlap_with_choosers(const Names& genes, const SeenSamples& samples, const Source* data);

}  // namespace cosift::package
