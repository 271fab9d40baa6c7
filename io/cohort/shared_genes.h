#pragma once

#include <string>

#include "io/cohort/subset.h"

namespace cosift {

/// On the root. The features of `file` that the expression file `other` has too, under their IDs or
/// under `names`. Nothing of `other` is used but its gene names. `listed`, unless null, has them in
/// place of the file.
Subset shared_features(const InputFile& file, const Names& names, const std::string& other,
                       const Names* listed);

}  // namespace cosift
