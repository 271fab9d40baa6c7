#pragma once

#include <vector>

#include "engine/models/ladder/held_out_folds.h"

namespace cosift {

/// The factor g of a panel's priors.
constexpr double panel_level = 0.5;

/// Models on the first 1, 2, 5, … genes of a list that imitates the whole model.
struct Panels {
  Indices order;            ///< That list, for the last descent.
  Solves solves;            ///< Largest first.
  std::vector<Rung> rungs;  ///< Their scores. The one to use has all the weight.

  /// Collective. Up to `top` genes, which start with the rising `included`. The whole model of each
  /// descent is Σ factor·candidate over its solves.
  static Panels of(Descents& descents, const HeldOutFolds& held_out, const Solves& solves,
                   const std::vector<double>& factors, Index top, const Indices& included,
                   StopToken stop);
};

}  // namespace cosift
