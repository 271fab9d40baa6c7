#pragma once

#include <cmath>
#include <map>
#include <span>
#include <string>

#include "engine/evaluate/metrics.h"

namespace cosift {

/// A 95% interval. It covers the sampling of the scored samples, not that of the training sets.
struct Interval {
  double estimate;
  double low;
  double high;

  /// Too few groups give none, and both ends are then NaN.
  bool has_bounds() const { return !std::isnan(low); }
};

using Intervals = std::map<std::string, Interval>;

/// The mean of several repeats' scores on the same samples; of each metric, over those that have
/// it.
Scores mean_scores(std::span<const Scores> repeats);

/// The metrics of both, which are of the same samples.
Scores joined(Scores first, Scores second);

/// `groups` may be empty; otherwise they are the independent units. `events` is for survival.
Intervals intervals_of(const Scores& scores, std::span<const int> groups, Index events = 0);

/// `a` minus `b`, sample by sample, for the metrics that both have.
Intervals paired_differences(const Scores& a, const Scores& b, std::span<const int> groups);

}  // namespace cosift
