#pragma once

#include <vector>

#include "engine/families/family.h"
#include "engine/models/gene_tests/class_differences.h"
#include "engine/models/null_model.h"

namespace cosift {

/// Collective. Tests each feature of a standardised design alone, beside the fixed terms: by the t
/// of its coefficient for a response, and otherwise by the score's z. The family has one column and
/// no weights. It leaves q to the caller.
std::vector<ClassDifference> score_tests(const Design& design, const Family& family);

/// Collective. Each of this rank's samples' share in the scores of the fixed terms. They are
/// R's score residuals, times the weights.
Matrix score_shares(const Design& design, const Family& family, const NullModel& null);

}  // namespace cosift
