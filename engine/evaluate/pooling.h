#pragma once

#include <optional>
#include <vector>

#include "engine/evaluate/intervals.h"

namespace cosift {

/// DerSimonian and Laird's random-effects mean of several studies' figures.
struct PooledEstimate {
  Interval mean;
  double i2;  ///< The share of the variation between the studies that chance does not explain.
  double heterogeneity_p;  ///< Of Cochran's Q.

  /// Shares, such as an AUC, are pooled as log-odds. It needs two figures that have intervals.
  static std::optional<PooledEstimate> of(const std::vector<Interval>& figures, bool are_shares);
};

}  // namespace cosift
