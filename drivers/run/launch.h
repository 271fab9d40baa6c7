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

/// An MPI that is built with UCX, as conda's is, takes SIGHUP as it loads, to turn on its logging.
/// This gives the signal back to whoever had it.
void restore_hangup_signal();

}  // namespace cosift
