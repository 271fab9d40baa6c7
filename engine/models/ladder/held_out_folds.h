#pragma once

#include <vector>

#include "engine/models/ladder/curve.h"
#include "engine/models/ladder/descent.h"
#include "engine/models/ladder/held_out_loss.h"

namespace cosift {

/// The positions that any of the splits holds out, rising.
Indices held_out_rows(const std::vector<Split>& splits);

/// The samples that inner folds held out, pooled. Descent k is that of split k.
class HeldOutFolds {
 public:
  /// Collective. The descents must outlive it.
  HeldOutFolds(const TrainingSet& training, ResponseScale response, std::vector<Split> splits,
               const Descents& descents);

  /// Collective. How the descents' present solutions do at their best slope.
  Rung score(double level) const;

  /// Collective. The curve of some scored rungs, largest first.
  Ladder curve_of(std::vector<Rung> rungs) const;

 private:
  Matrix pooled(Matrix RidgeFit::* margins) const;

  const Descents& descents_;
  ResponseScale response_;
  std::vector<Split> splits_;
  Indices rows_;  // Of the training set; rising.
  TrainingSet samples_;
  Matrix null_margins_;  // In the outcome's own units.
  HeldOutLoss loss_;
};

}  // namespace cosift
