#pragma once

#include <optional>

namespace cosift {

/// How this process was started, as far as can be told before MPI is.
struct Launch {
  int rank = 0;
  std::optional<int> size;  ///< How many copies were started, if that is known.

  /// A batch script or a terminal's shell can hold the variables of a step whose other tasks do
  /// not run this command. Its size is then 1.
  static Launch of_this_process();
};

/// Whether the launcher numbered this process first on its node, or not at all.
bool is_first_on_node();

/// False if an earlier cosift in this task has started MPI, so that another start would fail.
bool claim_start_of_mpi();

}  // namespace cosift
