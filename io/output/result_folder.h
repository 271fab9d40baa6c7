#pragma once

#include "engine/base/text.h"
#include "io/output/staging.h"

namespace cosift {

/// The DIR of a run. Earlier results stay whole until the new ones are all on disk.
class ResultFolder {
 public:
  /// Refuses a folder that cannot be written, one that holds results unless `replace` is set, and
  /// one whose results include any of `inputs`.
  ResultFolder(const std::filesystem::path& folder, bool replace, const Names& inputs);

  StagedFile file(const std::string& name);

  /// Puts the new files in place and removes the other results of an earlier run. Files that
  /// cosift does not write are left alone.
  void commit();

 private:
  std::filesystem::path folder_;
  Names stale_;
  Staging staging_;
};

}  // namespace cosift
