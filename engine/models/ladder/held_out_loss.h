#pragma once

#include "engine/cohort/training_set.h"
#include "engine/families/family.h"
#include "engine/solvers/line_search.h"

namespace cosift {

/// The loss of η₀ + a·m on held-out samples, as a function of the slope a. Class targets are
/// smoothed, so that a few samples that happen to be separated do not ask for an endless slope; and
/// a response's noise has the variance that fits best. Unevenly weighted samples count as fewer
/// even ones, so that a difference in loss says as much as it does without weights.
class HeldOutLoss {
 public:
  /// Collective. Margins are those of this rank's samples, in the outcome's own units.
  HeldOutLoss(const TrainingSet& held_out, Matrix null_margins);

  /// Collective.
  double at(double slope, const Matrix& margins) const;
  double of_null_model() const { return at(0, null_margins_); }

  /// Collective. The slope with the least loss, from 0 to where the margins' deviation is `most`.
  double best_slope(const Matrix& margins, double most) const;

 private:
  LinePoint along(double slope, const Matrix& margins) const;

  Communicator comm_;
  Family family_;
  double samples_;
  double effective_samples_;  // (Σw)²/Σw².
  Matrix null_margins_;
  Matrix smoothing_;  // What smoothing adds to the residuals.
};

}  // namespace cosift
