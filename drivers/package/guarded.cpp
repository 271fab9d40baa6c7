#include "drivers/package/guarded.h"

#include <mutex>
#include <new>

#include "drivers/package/fork_gate.h"
#include "engine/base/error.h"
#include "io/hdf5/handle.h"

namespace cosift::package {

void guarded(const Language& language, const std::function<void()>& work) {
  const ForkGate gate;
  static std::mutex hdf5_turn;
  std::unique_lock lock(hdf5_turn, std::defer_lock);
  if (!hdf5::is_thread_safe()) lock.lock();
  try {
    work();
  } catch (const Error& error) {
    throw Failure(error.kind() == Error::Kind::input     ? Failure::Kind::input
                  : error.kind() == Error::Kind::stopped ? Failure::Kind::stopped
                                                         : Failure::Kind::runtime,
                  language.respell(error.what()));
  } catch (const std::bad_alloc&) {
    throw Failure(Failure::Kind::runtime, "out of memory. Use fewer genes, or a larger computer.");
  } catch (const std::exception& error) {
    throw Failure(Failure::Kind::runtime, error.what());
  }
}

}  // namespace cosift::package
