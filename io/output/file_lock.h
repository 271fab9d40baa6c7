#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>

namespace cosift {

/// An attempt at an exclusive lock, on a file that exists for that alone. The system lets go of it
/// however the process ends.
class FileLock {
 public:
  enum class State : std::uint8_t {
    held,
    busy,         ///< Another process holds it.
    unsupported,  ///< The file system has no locks.
    failed        ///< Whether another process holds it is unknown; see `cause`.
  };

  /// Does not wait.
  explicit FileLock(std::filesystem::path file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  /// Removes the file, unless it may be another's lock.
  ~FileLock();

  State state() const { return state_; }
  std::error_code cause() const { return cause_; }

 private:
  bool open_file();
  bool attempt();

  std::filesystem::path file_;
  int descriptor_ = -1;
  bool is_creator_ = false;
  State state_ = State::busy;
  std::error_code cause_;
};

}  // namespace cosift
