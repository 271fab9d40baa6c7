#pragma once

#include <algorithm>
#include <vector>

#include "engine/models/ladder/curve.h"
#include "engine/models/ladder/descent.h"
#include "engine/models/ladder/held_out_loss.h"

namespace cosift {

/// The most held-out samples that are scored, by the number of margins that each has. Every rung's
/// predictions of them are kept.
inline Index most_scored(Index columns) {
  return std::max<Index>(20'000, 1'000'000 / columns);
}

/// The samples that inner folds held out, pooled, or a stratified part of very many. Descent k is
/// that of split k.
class HeldOutFolds {
 public:
  /// Collective. The descents must outlive it.
  HeldOutFolds(const TrainingSet& training, ResponseScale response,
               const std::vector<Split>& splits, const Descents& descents);

  /// Collective. How the descents' present solutions do at their best slope.
  Rung score(double level) const;

  /// Collective. The curve of some scored rungs, largest first.
  Ladder curve_of(std::vector<Rung> rungs) const;

 private:
  template <class Margins>
  Matrix pooled(Margins margins) const;

  const Descents& descents_;
  ResponseScale response_;
  std::vector<Split> splits_;
  Indices rows_;  // Of the training set; rising.
  TrainingSet samples_;
  Matrix null_margins_;  // In the outcome's own units.
  HeldOutLoss loss_;
};

}  // namespace cosift
