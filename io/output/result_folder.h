#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "engine/base/text.h"
#include "io/output/staging.h"

namespace cosift {

/// The DIR of a run, locked while this lives. Earlier results stay whole until the new ones are
/// all on disk.
class ResultFolder {
 public:
  /// Refuses a folder that cannot be written, one that another run is using, and one whose results
  /// include any of `inputs`.
  ResultFolder(const std::filesystem::path& folder, const Names& inputs);

  /// The results that it held at the start.
  const Names& earlier_results() const { return earlier_; }

  StagedFile file(const std::string& name) { return staging_.file(name); }

  /// Puts the new files in place, and removes the other results of an earlier run unless they are
  /// to be kept. Files that cosift does not write are left alone.
  void commit(bool keep_others = false);

 private:
  std::filesystem::path folder_;
  Staging staging_;
  std::shared_ptr<void> lock_;
  Names earlier_;
};

}  // namespace cosift
