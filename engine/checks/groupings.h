#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/checks/finding.h"
#include "engine/cohort/outcome.h"

namespace cosift {

/// A way in which the samples fall into sets, that the run was not told to use.
struct Grouping {
  /// What its name says that the sets are. `suspected` ones may be individuals, if the values
  /// agree. A `file` may be an individual or a batch.
  enum class Role : std::uint8_t { individual, batch, file, suspected, unknown };

  std::string source;  ///< Such as "column 'donor'".
  std::string subject;
  Role role;
  std::vector<int> codes;      ///< For each sample, or `unlabelled`.
  bool names_studies = false;  ///< Whether a batch's name says that it is a study or a site.

  std::vector<Indices> sets() const;
};

/// The share of the outcome's variance that lies between the sets, beyond what chance puts there.
/// It is 1 if each set has one outcome, and near 0 if the sets have nothing to do with it.
double nesting(const std::vector<Indices>& sets, const Outcome& outcome);

/// A finding if the outcome, or one of its classes, cannot be told apart from the sets.
Findings confounding(const Grouping& batches, const Outcome& outcome);

/// A finding if the studies explain much of an outcome, short of confounding it.
Findings unused_study(const Grouping& studies, const Outcome& outcome);

}  // namespace cosift
