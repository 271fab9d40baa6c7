#pragma once

#include <memory>
#include <string>

#include "engine/matrix/scratch.h"

namespace cosift {

/// $TMPDIR, or /tmp.
std::string default_scratch_folder();

/// Refuses a folder that is absent, is itself in memory, or has less than so many bytes free.
void require_scratch_space(const std::string& folder, Index bytes);

/// Its files are nameless ones in the folder.
std::shared_ptr<Scratch> scratch_in(const std::string& folder, Index block_bytes, Index room);

}  // namespace cosift
