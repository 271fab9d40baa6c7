#pragma once

#include <string>

#include "engine/base/text.h"

namespace cosift {

/// Where a command writes: a file or a folder.
struct Destination {
  std::string path;
  Names inputs = {};  ///< The files that the command reads, which it must not replace.
  bool force = false;
  bool resume = false;
  bool is_resumable = false;  ///< Whether the command has --resume.
};

}  // namespace cosift
