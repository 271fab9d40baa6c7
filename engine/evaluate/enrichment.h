#pragma once

#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// One set's test. Genes are numbers.
struct Enrichment {
  Index set;
  Index size;     ///< Within the background.
  Indices genes;  ///< Those of the list that are in the set.
  double p = 1;
  double q = 1;
  Index group = 0;  ///< The best set that shares most of these genes; it may be this one.
};

/// Tests every set that has from `sizes.begin` to `sizes.end` − 1 genes in the background, hit or
/// not, and returns them by rising p. All lists are rising, and `list` lies within `background`.
std::vector<Enrichment> test_enrichment(const std::vector<Indices>& sets, const Indices& list,
                                        const Indices& background, Range sizes);

}  // namespace cosift
