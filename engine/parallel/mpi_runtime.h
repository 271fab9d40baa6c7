#pragma once

namespace cosift {

/// Keeps MPI initialised while it lives. Every Communicator must be gone before it is.
class MpiRuntime {
 public:
  /// A lone process goes without MPI, whose start would outlast a small fit.
  explicit MpiRuntime(bool is_alone = false);
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;
  ~MpiRuntime();

  /// Ends every rank. Print the cause first: MPI's own banner is unreliable.
  [[noreturn]] static void abort(int exit_code);
};

}  // namespace cosift
