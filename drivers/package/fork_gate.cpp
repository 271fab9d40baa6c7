#include "drivers/package/fork_gate.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace cosift::package {
namespace {

// A fork holds it, so that no new work keeps the fork waiting. A condition variable would not do:
// the child's would count waiters that it lacks.
std::mutex entrance;
std::atomic<int> threads_inside = 0;

void close_entrance() {
  entrance.lock();
  while (threads_inside > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void open_entrance() {
  entrance.unlock();
}

}  // namespace

ForkGate::ForkGate() {
  const std::scoped_lock lock(entrance);
  ++threads_inside;
}

ForkGate::~ForkGate() {
  --threads_inside;
}

void ForkGate::install() {
  // R may load the package again, and a second handler would wait for the first.
  [[maybe_unused]] static const int once =
      pthread_atfork(close_entrance, open_entrance, open_entrance);
}

}  // namespace cosift::package
