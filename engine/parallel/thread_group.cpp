#include "engine/parallel/thread_group.h"

#include <chrono>
#include <thread>

namespace cosift {

void ThreadGroup::wait_for_all(Leaving leaving) {
  using std::chrono_literals::operator""ms;
  std::unique_lock lock(mutex_);
  const std::uint64_t round = round_;
  if (++arrived_ == posts_.size()) {
    arrived_ = 0;
    ++round_;
    all_arrived_.notify_all();
    return;
  }
  // Most waits are shorter than a sleeping thread takes to wake.
  lock.unlock();
  const auto patience = std::chrono::steady_clock::now() + 2ms;
  while (std::chrono::steady_clock::now() < patience) {
    if (round_ != round) return;
    std::this_thread::yield();
  }
  lock.lock();
  while (!all_arrived_.wait_for(lock, 20ms, [&] { return round_ != round; })) {
    if (leaving == Leaving::allowed && *failed_) {
      --arrived_;
      throw Deserted();
    }
  }
}

}  // namespace cosift
