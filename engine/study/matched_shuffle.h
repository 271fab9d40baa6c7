#pragma once

#include <cstdint>

#include "engine/cohort/outcome.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// As Outcome::shuffled, but only among samples or groups of which a model expects about the same.
/// What that model explains of the outcome stays, and so does its link to the genes.
Outcome shuffled_among_alike(const Outcome& outcome, const PredictionTable& expected,
                             std::uint64_t seed, Index number);

}  // namespace cosift
