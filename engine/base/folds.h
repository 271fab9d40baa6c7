#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// The label of a sample that has no class.
constexpr int unlabelled = -1;

/// The fold, from 0, of each sample. Without groups, fold sizes differ by at most one, overall and
/// within each class. With a group for each sample, no group is split and the classes are spread
/// as evenly as that allows. The result depends on which samples share a class or a group, not on
/// what those are called. Without groups, the samples of each of any `sites` are spread too.
std::vector<int> stratified_folds(std::span<const int> labels, int folds, std::uint64_t seed,
                                  Index repeat, std::span<const int> groups = {},
                                  std::span<const int> sites = {});

/// The labels in an order that leaves no link to the data, a different one for each `number`.
/// Groups of one class trade their classes whole; a group of several is shuffled within.
std::vector<int> shuffled_labels(std::span<const int> labels, std::span<const int> groups,
                                 std::uint64_t seed, Index number);

/// The labels after groups of equal size have traded theirs at random.
std::vector<int> traded_among_groups(std::span<const int> labels, std::span<const int> groups,
                                     std::uint64_t seed, Index number);

/// The positions of the samples of each value, in order of the values' first appearance.
std::vector<Indices> members_of(std::span<const int> values);

}  // namespace cosift
