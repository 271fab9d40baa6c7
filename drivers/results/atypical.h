#pragma once

#include <string>

#include "drivers/results/record.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// Says how many of some predictions are atypical, and in which calls. `whose` follows the word
/// "samples".
void record_atypical(Record& record, ResultEntry& entry, const PredictionTable& table,
                     const Cohort& cohort, const std::string& whose = "");

}  // namespace cosift
