#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// The fold, from 0, of each sample. Fold sizes differ by at most one, overall and within each
/// class. The result depends on which samples share a class, not on what the classes are called.
std::vector<int> stratified_folds(std::span<const int> labels, int folds, std::uint64_t seed,
                                  Index repeat);

}  // namespace cosift
