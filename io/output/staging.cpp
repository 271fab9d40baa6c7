#include "io/output/staging.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "engine/base/error.h"

namespace cosift {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_destination(const fs::path& destination, std::error_code cause) {
  const bool full = cause.value() == ENOSPC || cause.value() == EDQUOT;
  throw Error(full ? Error::Kind::runtime : Error::Kind::input,
              fmt::format("cannot write to '{}': {}. Choose another place with -o.",
                          destination.string(), cause.message()));
}

bool flush_to_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  return descriptor >= 0 && fsync(descriptor) == 0 && close(descriptor) == 0;
}

}  // namespace

Staging::Staging(fs::path destination) : destination_(std::move(destination)) {
  const fs::path folder = destination_.empty() ? "." : destination_;
  std::error_code error;
  for (fs::path part = folder; part.has_relative_path() && !fs::exists(part, error);
       part = part.parent_path()) {
    created_.push_back(part);
  }
  fs::create_directories(folder, error);
  if (error) refuse_destination(folder, error);
  std::string pattern = folder / ".cosift-partial-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    refuse_destination(folder, {errno, std::generic_category()});
  hidden_ = pattern;
}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
  for (const fs::path& folder : created_) rmdir(folder.c_str());  // Fails unless it is empty.
}

StagedFile Staging::file(const std::string& name) {
  names_.push_back(name);
  return {hidden_ / name, destination_ / name};
}

void Staging::remove_abandoned() const {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(hidden_.parent_path(), ignored)) {
    const bool is_staging = entry.path().filename().string().starts_with(".cosift-partial-");
    // import and simulate take no lock, and may be writing their .h5ad here.
    if (is_staging &&
        std::ranges::none_of(fs::directory_iterator(entry, ignored),
                             [](const auto& file) { return file.path().extension() == ".h5ad"; }))
      fs::remove_all(entry, ignored);
  }
}

std::vector<std::string> Staging::commit() {
  const auto require = [&](bool succeeded, const std::string& name) {
    if (succeeded) return;
    throw run_error("cannot write '{}': {}. Free some space or choose another -o.",
                    (destination_ / name).string(), std::strerror(errno));
  };
  for (const std::string& name : names_) require(flush_to_disk(hidden_ / name), name);
  for (const std::string& name : names_) {
    require(std::rename((hidden_ / name).c_str(), (destination_ / name).c_str()) == 0, name);
  }
  created_.clear();
  return std::exchange(names_, {});
}

}  // namespace cosift
