#pragma once

#include <optional>

namespace cosift {

/// The rank that mpirun or srun gave this process, or 0.
int launcher_rank();

/// How many processes the launcher started, if there is one.
std::optional<int> launcher_size();

/// Keeps MPI initialised while it lives. Every Communicator must be gone before it is.
class MpiRuntime {
 public:
  MpiRuntime();
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;
  ~MpiRuntime();

  /// Ends every rank. Print the cause first: MPI's own banner is unreliable.
  [[noreturn]] static void abort(int exit_code);
};

}  // namespace cosift
