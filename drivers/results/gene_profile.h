#pragma once

#include <string>
#include <vector>

#include "drivers/run/cohort.h"
#include "drivers/run/record.h"
#include "engine/evaluate/correlated_groups.h"

namespace cosift {

/// What all samples say of some chosen genes. It is complete on the root.
struct GeneProfile {
  CorrelatedGroups groups;
  Indices shown;               ///< The best genes, with correlated ones side by side.
  std::vector<int> labels;     ///< Of a few samples.
  std::vector<double> values;  ///< Theirs for `shown` in rising order, sample after sample.

  /// Collective. `chosen` is best first.
  static GeneProfile of(const TrainingSet& data, const Indices& chosen);

  /// NaN for a gene that has no group.
  double group_of(Index feature) const;

  /// Adds the two heat maps to the report.
  void draw(RunRecord& record, const Cohort& cohort) const;
};

/// The table of the genes that `enrich` takes from a run: method, class, feature and weight. It
/// also notes that `method` ran, should that choose none.
Table& chosen_genes(RunRecord& record, const std::string& method);

}  // namespace cosift
