#pragma once

#include "engine/base/text.h"

namespace cosift {

/// The inputs that some paths stand for. A folder that is not itself a matrix gives what it holds,
/// in the order of the names' bytes, except the files that are `not_data`. Refuses an input that is
/// there twice.
Names data_files(const Names& paths, const Names& not_data, Names& warnings);

/// A short name for each file: its own, or as much of its path as tells it from the others.
Names short_names(const Names& files);

}  // namespace cosift
