#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace cosift {

/// Threads that act as ranks, and the one step from which their collectives are made.
class ThreadGroup {
 public:
  /// Thrown at a meeting that a failed thread would never join. It is no std::exception, so that
  /// no work can catch it.
  struct Deserted {};

  /// `failed` is shared with every group that these threads belong to.
  ThreadGroup(int size, std::shared_ptr<std::atomic<bool>> failed)
      : posts_(size), failed_(std::move(failed)) {}

  const std::shared_ptr<std::atomic<bool>>& failed() const { return failed_; }

  /// Collective. Shows `mine` to the others, and calls `use` with a function from a rank to what it
  /// shows. Nobody goes on until all have done so. `use` must not throw.
  template <class T, class Use>
  void meet(int rank, const T& mine, Use use) {
    posts_[rank] = static_cast<const void*>(&mine);
    wait_for_all(Leaving::allowed);
    use([&](int other) -> const T& { return *static_cast<const T*>(posts_[other]); });
    wait_for_all(Leaving::forbidden);  // Others may still be reading `mine`.
  }

 private:
  enum class Leaving : bool { forbidden, allowed };

  void wait_for_all(Leaving leaving);

  std::vector<const void*> posts_;
  std::shared_ptr<std::atomic<bool>> failed_;
  std::mutex mutex_;
  std::condition_variable all_arrived_;
  std::size_t arrived_ = 0;
  std::atomic<std::uint64_t> round_ = 0;
};

}  // namespace cosift
