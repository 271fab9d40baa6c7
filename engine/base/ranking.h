#pragma once

#include <span>

#include "engine/base/index.h"

namespace cosift {

/// Positions by falling score. Scores that differ only by rounding count as tied and go to the
/// lower position, so that copies of a gene come in one order at every rank count.
Indices best_first(std::span<const double> scores);

/// The first `count` of those, rising.
Indices best_of(std::span<const double> scores, Index count);

}  // namespace cosift
