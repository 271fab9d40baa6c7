#pragma once

#include <filesystem>
#include <string>

#include "engine/base/text.h"
#include "io/output/file_lock.h"
#include "io/output/staging.h"

namespace cosift {

/// The DIR of a run, locked while this lives. Earlier results stay whole until the new ones are
/// all on disk.
class ResultFolder : public ResultFiles {
 public:
  /// Refuses a folder that cannot be written, one that another run is using, and one whose results
  /// include any of `inputs`. Completes a commit that a crash cut short.
  ResultFolder(const std::filesystem::path& folder, const Names& inputs);

  /// The results that it held at the start.
  const Names& earlier_results() const { return earlier_; }
  /// Refuses if this user may not remove them.
  void require_replaceable() const;

  StagedFile file(const std::string& name) override { return staging_.file(name); }

  /// Puts the new files in the place of the earlier results and the checkpoints. Files that cosift
  /// does not write are left alone.
  void replace_results();
  /// Adds the new files to the earlier results, whose run they must belong to.
  void add_to_results() { staging_.commit(); }

 private:
  std::filesystem::path folder_;
  Staging staging_;
  FileLock lock_;
  Names earlier_;
};

}  // namespace cosift
