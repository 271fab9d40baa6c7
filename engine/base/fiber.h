#pragma once

#include <exception>
#include <functional>
#include <memory>

namespace cosift {

/// Work that can pause at any depth, on a stack of its own. It stays on the caller's thread, so
/// MPI sees one thread, and nothing needs a lock. Once begun, it must be resumed until it is done.
class Fiber {
 public:
  explicit Fiber(std::function<void()> work);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Runs the work until it pauses or ends, and throws what it throws.
  void resume();
  /// For the work to call, outside any handler of an exception.
  void pause();
  bool is_done() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cosift
