#include "io/output/result_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/error.h"
#include "io/output/atomic_commit.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

constexpr const char* lock_name = ".cosift-lock";

void require_free(const FileLock& lock, const fs::path& folder) {
  if (lock.state() == FileLock::State::busy) {
    throw input_error(
        "'{}' is in use by another run of cosift. Wait for it, or choose another ⟦output_folder⟧.",
        folder.string());
  }
  if (lock.state() != FileLock::State::failed) return;
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(folder / lock_name, ignored)))
    refuse_destination(folder, lock.cause());
  throw input_error(
      "cannot lock '{}': {}. Another user's run may be using the folder. If none is, delete that "
      "file; or choose another ⟦output_folder⟧.",
      (folder / lock_name).string(), lock.cause().message());
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, const Names& inputs)
    : folder_(folder), staging_(folder), lock_(folder / lock_name) {
  require_free(lock_, folder);
  atomic_commit::complete(folder);
  earlier_ = atomic_commit::results_in(folder);
  for (const std::string& name : earlier_) {
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (fs::equivalent(folder / name, input, ignored)) {
        throw input_error(
            "writing to '{}' would replace '{}', which this run reads. Choose another "
            "⟦output_folder⟧.",
            folder.string(), input);
      }
    }
    if (fs::is_directory(folder / name)) {
      throw input_error("cannot write '{}': it is a folder. Move it, or choose another ⟦output⟧.",
                        (folder / name).string());
    }
  }
}

// In a sticky folder, only its owner, the file's and root may remove a file.
void ResultFolder::require_replaceable() const {
  const uid_t user = geteuid();
  struct stat status{};
  if (user == 0 || stat(folder_.c_str(), &status) != 0 || (status.st_mode & S_ISVTX) == 0 ||
      status.st_uid == user)
    return;
  for (const std::string& name : earlier_) {
    if (lstat((folder_ / name).c_str(), &status) == 0 && status.st_uid != user) {
      throw input_error("cannot replace '{}', which is another user's. Choose another ⟦output⟧.",
                        (folder_ / name).string());
    }
  }
}

void ResultFolder::replace_results() {
  atomic_commit::begin(staging_, earlier_);
  atomic_commit::complete(folder_);
}

}  // namespace cosift
