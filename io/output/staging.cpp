#include "io/output/staging.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <set>
#include <string_view>
#include <utility>

#include "engine/base/error.h"
#include "io/output/file_lock.h"

namespace cosift {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view hidden_prefix = ".cosift-partial-";

// Beside the folder, so that it is there first and goes last.
fs::path lock_of(fs::path hidden) {
  return hidden += ".lock";
}

bool flush_to_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool flushed = fsync(descriptor) == 0;
  return close(descriptor) == 0 && flushed;
}

void require_written(bool succeeded, const fs::path& file) {
  if (succeeded) return;
  throw run_error("cannot write '{}': {}. Free some space or choose another ⟦output⟧.",
                  file.string(), std::strerror(errno));
}

std::string prefix_of_this_host() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}{:016x}-", hidden_prefix, std::hash<std::string_view>()(host.data()));
}

// Locks may be local to a node, and release 0.1.0 takes none: a free one then proves nothing.
bool lock_can_tell(const fs::path& hidden) {
  if (hidden.filename().string().starts_with(prefix_of_this_host())) return true;
  std::error_code error;
  const fs::file_time_type changed = fs::last_write_time(hidden, error);
  return !error && fs::file_time_type::clock::now() - changed > std::chrono::days(7);
}

void remove_abandoned(const fs::path& folder) {
  std::error_code ignored;
  std::set<fs::path> found;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(hidden_prefix))
      found.insert(fs::path(entry.path()).replace_extension());
  }
  for (const fs::path& hidden : found) {
    if (!lock_can_tell(hidden)) continue;
    const FileLock lock(lock_of(hidden));
    if (lock.state() == FileLock::State::held) fs::remove_all(hidden, ignored);
  }
}

}  // namespace

void flush_names(const fs::path& folder) {
  flush_to_disk(folder);
}

void refuse_destination(const fs::path& destination, std::error_code cause) {
  const bool is_exhausted =
      cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == ENOMEM;
  throw Error(is_exhausted ? Error::Kind::runtime : Error::Kind::input,
              fmt::format("cannot write to '{}': {}. Choose another place.", destination.string(),
                          cause.message()));
}

Staging::Staging(fs::path destination) : destination_(std::move(destination)) {
  const fs::path folder = destination_.empty() ? "." : destination_;
  std::error_code error;
  for (fs::path part = folder; part.has_relative_path() && !fs::exists(part, error);
       part = part.parent_path()) {
    created_.push_back(part);
  }
  remove_abandoned(folder);
  // Another command may take the new lock for an abandoned one, or remove the still empty folder.
  constexpr int most_attempts = 5;
  for (int k = 0; k < most_attempts; ++k) {
    fs::create_directories(folder, error);
    std::random_device random;
    hidden_ = folder / fmt::format("{}{:08x}{:08x}", prefix_of_this_host(), random(), random());
    if (!error) error = make_hidden_folder();
    if (!error) return;
  }
  lock_.reset();
  remove_created();
  refuse_destination(folder, error);
}

std::error_code Staging::make_hidden_folder() {
  lock_ = std::make_unique<FileLock>(lock_of(hidden_));
  if (lock_->state() == FileLock::State::failed) return lock_->cause();
  if (lock_->state() == FileLock::State::busy)
    return std::make_error_code(std::errc::device_or_resource_busy);
  std::error_code error;
  fs::create_directory(hidden_, error);
  return error;
}

Staging::~Staging() {
  std::error_code ignored;
  try {
    fs::remove_all(hidden_, ignored);
  } catch (const std::bad_alloc&) {
    return;  // The next command that writes here removes it.
  }
  lock_.reset();
  remove_created();
}

void Staging::remove_created() const {
  for (const fs::path& folder : created_) rmdir(folder.c_str());  // Fails unless it is empty.
}

StagedFile Staging::file(const std::string& name) {
  names_.push_back(name);
  return {hidden_ / name, destination_ / name};
}

void Staging::flush_files() const {
  for (const std::string& name : names_)
    require_written(flush_to_disk(hidden_ / name), destination_ / name);
}

void Staging::commit() {
  flush_files();
  for (const std::string& name : names_) {
    const fs::path file = destination_ / name;
    require_written(std::rename((hidden_ / name).c_str(), file.c_str()) == 0, file);
  }
  flush_names(hidden_.parent_path());
  created_.clear();
}

void Staging::commit_as_folder(const std::string& name) {
  flush_files();
  flush_names(hidden_);
  const fs::path folder = destination_ / name;
  require_written(std::rename(hidden_.c_str(), folder.c_str()) == 0, folder);
  flush_names(hidden_.parent_path());
  created_.clear();
}

}  // namespace cosift
