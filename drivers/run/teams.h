#pragma once

#include <functional>
#include <utility>

#include "engine/parallel/communicator.h"

namespace cosift {

/// The ranks, split into teams of nearly equal size. Each team holds one copy of the data.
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

  /// Collective. Copies the world root's value to the root of each team.
  template <class T>
  void share(T& value) const {
    if (team.is_root()) value = peers.from_root(std::move(value));
  }

  /// Collective. Runs work that communicates within teams. If any team throws an Error, all ranks
  /// do; a failure goes before a stop.
  void together(const std::function<void()>& work) const;
};

}  // namespace cosift
