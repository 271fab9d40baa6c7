#pragma once

#include <memory>
#include <optional>
#include <string>

#include "drivers/run/footprint.h"

namespace cosift {

/// What the user said of the machine.
struct Resources {
  std::optional<Index> teams = {};
  std::optional<Index> memory = {};  ///< The bytes that a rank may use.
  std::string scratch_folder = {};
  bool is_dry_run = false;
  std::optional<Index> ranks = {};  ///< To plan for, in a dry run.
};

/// How a run is laid out on the ranks, decided before the matrix is read.
struct RunLayout {
  int teams = 1;
  Index bytes = 0;  ///< The estimated peak, summed over ranks.
  std::string description = {};
  std::shared_ptr<Scratch> scratch = {};  ///< If the rows do not fit in memory,
  std::string streaming = {};             ///< and a note that says so.
};

/// Collective. The most teams that fit in memory, unless their number is given. If one does not
/// fit, its rows go to scratch. Refuses a run that cannot fit even so, saying what it would need.
RunLayout lay_out(const Communicator& comm, const Footprint& footprint, Resources resources);

}  // namespace cosift
