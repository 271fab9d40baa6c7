#pragma once

#include "drivers/run/destination.h"
#include "io/output/staging.h"

namespace cosift {

/// The one file that a command writes at -o. It appears whole or not at all.
class NewFile {
 public:
  /// Refuses a name that is taken, unless there is --force, and one that the command reads.
  explicit NewFile(const Destination& destination);

  const StagedFile& staged() const { return file_; }
  /// Refuses if the disk cannot take so much.
  void require_space(Index bytes) const;
  /// Refuses a name that was taken meanwhile.
  void commit();
  /// Refuses to replace one of these, such as a file in a folder of data.
  void require_other_than(const Names& inputs) const;

 private:
  Destination destination_;
  Staging staging_;
  StagedFile file_;
};

}  // namespace cosift
