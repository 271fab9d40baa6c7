#include "io/output/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace cosift {
namespace {

bool has_name(int descriptor, const std::filesystem::path& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && lstat(file.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(std::filesystem::path file) : file_(std::move(file)) {
  constexpr int most_attempts = 10;
  for (int k = 0; k < most_attempts && !attempt(); ++k) {
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  }
}

FileLock::~FileLock() {
  if (state_ == State::held || (state_ == State::unsupported && is_creator_)) unlink(file_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

// Says no if the file was removed between two steps.
bool FileLock::open_file() {
  constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  descriptor_ = open(file_.c_str(), flags | O_RDWR | O_CREAT | O_EXCL, 0666);
  is_creator_ = descriptor_ >= 0;
  if (is_creator_) {
    // Whoever may write in the folder may try the lock, whatever this user's umask.
    struct stat folder{};
    if (stat(file_.parent_path().c_str(), &folder) == 0)
      fchmod(descriptor_, (folder.st_mode & 0666) | 0600);
    return true;
  }
  if (errno != EEXIST) return true;
  descriptor_ = open(file_.c_str(), flags | O_RDWR);
  // Except on NFS, a file that can only be read can be locked too.
  if (descriptor_ < 0 && errno == EACCES) descriptor_ = open(file_.c_str(), flags | O_RDONLY);
  return descriptor_ >= 0 || errno != ENOENT;
}

// Says no if the file was that of a holder who has only just let go.
bool FileLock::attempt() {
  if (!open_file()) return false;
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    if (!has_name(descriptor_, file_)) return false;
    state_ = State::held;
    return true;
  }
  const int error = errno;
  cause_ = {error == EBADF ? EACCES : error, std::generic_category()};
  if (descriptor_ < 0 || error == EBADF) {
    state_ = State::failed;
  } else if (error != EWOULDBLOCK) {
    state_ = State::unsupported;
  }
  return true;
}

}  // namespace cosift
