#pragma once

#include <string>

#include "io/source/source.h"

namespace cosift {

/// Tells the format from the file's content.
Source open_source(const std::string& file, const ReadOptions& options);

}  // namespace cosift
