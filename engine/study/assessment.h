#pragma once

#include <vector>

#include "engine/evaluate/intervals.h"
#include "engine/study/cohort.h"

namespace cosift {

/// How well some predictions did.
struct Assessment {
  Metrics metrics = {};
  Intervals intervals = {};
  std::vector<Indices> confusion = {};  ///< By true class, then predicted class.

  /// From scores on the cohort's samples that have an outcome.
  static Assessment of(const Scores& scores, std::vector<Indices> confusion, const Cohort& cohort);
};

}  // namespace cosift
