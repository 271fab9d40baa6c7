#pragma once

#include <span>
#include <utility>
#include <vector>

#include "engine/study/cross_validation.h"

namespace cosift {

struct PanelPoint {
  Index size;
  double stability;  ///< S_q: how far the folds agree on their best q features.
  double accuracy;

  double score() const { return (stability + accuracy) / 2; }
};

struct Panel {
  std::vector<PanelPoint> curve;
  PanelPoint chosen;  ///< The largest size that scores within 0.01 of the best.
  /// That many features, with the share of folds that had each among their best; highest first.
  std::vector<std::pair<Index, double>> features;
};

/// From folds that were run with these sizes.
Panel choose_panel(std::span<const Repeat> repeats, const Indices& sizes);

}  // namespace cosift
