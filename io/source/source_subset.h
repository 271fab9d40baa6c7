#pragma once

#include "io/source/source.h"

namespace cosift {

// Each narrows an open file to some rising samples or features, with their names and annotations.

void keep_samples(Source& source, const Indices& kept);
void keep_features(Source& source, const Indices& kept);

}  // namespace cosift
