#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

class Communicator;

// Choices of a few among many in which no group is lost: all get the same share, and what a small
// one cannot use goes to the others.

/// The first of each group, then the second of each, and so on until there are `most`.
Indices in_turn(const std::vector<Indices>& groups, Index most);

/// At most `most` evenly spaced positions below `count`, the first and the last among them.
Indices spread_over(Index count, Index most);

/// The rising positions of `most` samples, drawn within each label. There are more if that is too
/// few for three of each, or with over `most` labels for one.
Indices even_sample(std::span<const int> labels, Index most, std::uint64_t seed);

/// Collective. This rank's part of the even_sample of all ranks' labels, as positions in its own.
Indices even_sample(const Communicator& comm, std::span<const int> labels, Index most,
                    std::uint64_t seed);

}  // namespace cosift
