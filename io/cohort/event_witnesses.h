#pragma once

#include <string>
#include <vector>

#include "io/cohort/input_file.h"

namespace cosift {

/// On the root. Refuses the `events` that were read from `column` if another annotation says the
/// opposite of the same endpoint. `is_answer` tells that the column holds a mere yes or no.
void require_uncontradicted(const InputFile& file, const std::string& column,
                            const std::vector<int>& events, bool is_answer);

}  // namespace cosift
