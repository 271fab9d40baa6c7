#pragma once

#include <string>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/library/cosift.h"
#include "engine/models/pipeline.h"

namespace cosift {

// The library's arguments as the studies take them. All are collective, and refuse ranks that
// disagree.

Samples samples_of(const Communicator& comm, const RowBlock& rows);

Setting setting_of(const Communicator& comm, const MethodChoice& method);
/// For a choice that `setting_of` has accepted.
Recipe recipe_of(const MethodChoice& method);

LinearModel linear_model_of(const Communicator& comm, const Model& model,
                            const std::vector<double>& horizons);

/// Without an outcome.
Cohort cohort_of(const Samples& samples);
Cohort cohort_of(const Samples& samples, const Outcomes& outcomes);

/// On the root, the groups of all samples; none if no rank gives any.
std::vector<int> groups_of(const Samples& samples, const FoldChoice& folds);

}  // namespace cosift
