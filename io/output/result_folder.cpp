#include "io/output/result_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "engine/base/error.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

Names results_in(const fs::path& folder) {
  Names found;
  for (const char* name :
       {"summary.json", "features.tsv", "predictions.tsv", "model.h5", "run.h5", "panel.tsv",
        "clusters.tsv", "ladder.tsv", "sets.tsv", "path.tsv", "covariates.tsv", "markers.tsv",
        "methods.txt", "sweep.tsv", "enrichment.tsv", "ontology.dot", "report.html"}) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) found.emplace_back(name);
  }
  return found;
}

// The system lets go of the lock however the process ends. Null on a file system without locks.
std::shared_ptr<void> lock(const fs::path& folder) {
  const fs::path file = folder / ".cosift-lock";
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  struct stat status{};
  // A file that lost its name meanwhile was the lock of a run that has only just ended.
  if (locked ? fstat(descriptor, &status) != 0 || status.st_nlink == 0 : errno == EWOULDBLOCK) {
    close(descriptor);
    throw input_error(
        "'{}' is in use by another run of cosift. Wait for it, or choose another folder with -o.",
        folder.string());
  }
  const std::shared_ptr<const fs::path> held(new fs::path(file),
                                             [descriptor](const fs::path* name) {
                                               unlink(name->c_str());
                                               close(descriptor);
                                               delete name;
                                             });
  return locked ? std::const_pointer_cast<fs::path>(held) : nullptr;
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, const Names& inputs)
    : folder_(folder), staging_(folder), lock_(lock(folder)), earlier_(results_in(folder)) {
  for (const std::string& name : earlier_) {
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (fs::equivalent(folder / name, input, ignored)) {
        throw input_error(
            "writing to '{}' would replace '{}', which this run reads. Choose another folder with "
            "-o.",
            folder.string(), input);
      }
    }
    if (fs::is_directory(folder / name)) {
      throw input_error("cannot write '{}': it is a folder. Move it, or choose another -o.",
                        (folder / name).string());
    }
  }
}

void ResultFolder::commit(bool keep_others) {
  const Names written = staging_.commit();
  if (lock_) staging_.remove_abandoned();
  for (const std::string& name : earlier_) {
    if (!keep_others && std::ranges::count(written, name) == 0) fs::remove(folder_ / name);
  }
}

}  // namespace cosift
