#pragma once

#include <atomic>

#include "engine/parallel/communicator.h"

namespace cosift {

/// How long work is asked to stop. The default one never is, and costs nothing; so the ranks that
/// work together must all have a flag, or all have none.
class StopToken {
 public:
  StopToken() = default;
  /// The flag must outlive it. A signal handler or another thread may raise it.
  explicit StopToken(std::atomic<bool>& flag) : flag_(&flag) {}

  void request() const {
    if (flag_ != nullptr) *flag_ = true;
  }

  /// Collective. Throws an Error of kind `stopped` on all ranks if any has been asked to stop.
  void check(const Communicator& comm) const {
    if (flag_ != nullptr && comm.sum(Index{*flag_ ? 1 : 0}) > 0)
      throw Error(Error::Kind::stopped, "stopped on request.");
  }

 private:
  std::atomic<bool>* flag_ = nullptr;
};

}  // namespace cosift
