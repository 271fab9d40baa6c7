#pragma once

#include "engine/parallel/communicator.h"

namespace cosift {

/// The ranks, split into teams of nearly equal size. Each team holds one copy of the data, unless
/// they are threads.
struct Teams {
  Communicator world;
  int count;
  int number;  ///< This rank's team. The world's root is the root of team 0.
  Communicator team;
  Communicator peers;  ///< On a team's root, all the teams' roots.

  /// Collective.
  Teams(const Communicator& all, int team_count);

  /// The team of a rank.
  static int number_of(int rank, int ranks, int count) {
    return static_cast<int>(Index{rank} * count / ranks);
  }
};

}  // namespace cosift
