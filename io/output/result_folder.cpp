#include "io/output/result_folder.h"

#include "engine/base/error.h"

namespace cosift {
namespace {

namespace fs = std::filesystem;

Names results_in(const fs::path& folder) {
  Names found;
  for (const char* name : {"summary.json", "features.tsv", "predictions.tsv", "model.h5"}) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) found.emplace_back(name);
  }
  return found;
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, bool replace, const Names& inputs)
    : folder_(folder), stale_(results_in(folder)), staging_(folder) {
  for (const std::string& name : stale_) {
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (fs::equivalent(folder / name, input, ignored)) {
        throw input_error(
            "writing to '{}' would replace '{}', which this run reads. Choose "
            "another folder with -o.",
            folder.string(), input);
      }
    }
    if (fs::is_directory(folder / name)) {
      throw input_error("cannot write '{}': it is a folder. Move it, or choose another -o.",
                        (folder / name).string());
    }
  }
  if (!stale_.empty() && !replace) {
    throw input_error(
        "'{}' already holds results ({}). Add --force to replace them, or choose "
        "another folder with -o.",
        folder.string(), list_names(stale_));
  }
}

StagedFile ResultFolder::file(const std::string& name) {
  std::erase(stale_, name);
  return staging_.file(name);
}

void ResultFolder::commit() {
  staging_.commit();
  for (const std::string& name : stale_) fs::remove(folder_ / name);
}

}  // namespace cosift
