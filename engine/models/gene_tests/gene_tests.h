#pragma once

#include <vector>

#include "engine/models/gene_tests/class_differences.h"

namespace cosift {

/// A feature that is surely higher in a class than in the rest.
struct Marker {
  Index feature;
  ClassDifference test;  ///< The class's p and q, with the weaker of Welch's t and Student's.
};

struct GeneTests : ClassDifferences {
  std::vector<std::vector<Marker>> markers = {};  ///< For each of `by_class`, the clearest first.
  /// The classes that too few groups have for a test. Their markers hold in those groups alone.
  Indices untested = {};
};

/// Collective. The class_differences, with p-values that hold for skewed and sparse genes and that
/// count each group once.
GeneTests gene_tests(const TrainingSet& training);

}  // namespace cosift
