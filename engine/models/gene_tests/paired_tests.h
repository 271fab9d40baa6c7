#pragma once

#include <vector>

#include "engine/models/gene_tests/class_differences.h"
#include "engine/models/sample_groups.h"

namespace cosift {

/// Collective. For each part of a model, whether its outcome varies more within the groups than
/// between them, as in a paired design.
std::vector<bool> varies_within(const TrainingSet& training, const SampleGroups& groups);

/// Each gene against one part's outcome, within the groups. Lists cover all columns of the input.
struct PairedTests {
  /// The t of the groups' own differences. For two classes and pairs, it is the paired t.
  std::vector<ClassDifference> tests;
  Vector deviates;              ///< Of the score, if each group's outcomes were shuffled.
  std::vector<bool> is_raised;  ///< In every group.
  Index groups = 0;             ///< Those in which the outcome varies.
};

/// Collective. By part, and beside any covariates. It leaves q to the caller.
std::vector<PairedTests> paired_tests(const TrainingSet& training, const SampleGroups& groups);

}  // namespace cosift
