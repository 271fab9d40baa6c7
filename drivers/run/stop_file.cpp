#include "drivers/run/stop_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <mutex>

namespace cosift {
namespace {

bool has_appeared(const std::filesystem::path& file, const std::filesystem::path& folder) {
  // NFS remembers that a file was missing until its folder is opened again.
  if (const int opened = open(folder.c_str(), O_RDONLY | O_CLOEXEC); opened >= 0) close(opened);
  return access(file.c_str(), F_OK) == 0;
}

}  // namespace

StopFileWatch::StopFileWatch(StopToken stop, int ranks) {
  const char* name = std::getenv("COSIFT_STOP_FILE");
  if (name == nullptr || *name == 0) return;
  const std::filesystem::path file = std::filesystem::absolute(name);
  // Many ranks look seldom, to spare a shared file system.
  const std::chrono::milliseconds pause(10 * std::clamp(ranks, 5, 1000));
  thread_ = std::jthread([=, folder = file.parent_path()](const std::stop_token& ending) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    while (!has_appeared(file, folder)) {
      if (sleep.wait_for(lock, ending, pause, [&] { return ending.stop_requested(); })) return;
    }
    stop.request();
  });
}

}  // namespace cosift
