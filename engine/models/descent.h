#pragma once

#include <utility>
#include <vector>

#include "engine/models/standardisation.h"
#include "engine/solvers/ridge_mode.h"

namespace cosift {

/// Ridge models on ever fewer features, each with priors that follow the weights of the one before.
/// Coefficients are for the training set's whole standardised design, with a column for each
/// margin.
class Descent {
 public:
  /// Collective. Fits the null model, and stands above the first rung.
  Descent(const TrainingSet& training, Standardisation units, StopToken stop = {});

  /// Collective. Fits the `size` strongest features, or all that are left; or takes that fit from
  /// the checkpoint.
  void step_to(Index size, const Control& control);

  const Standardisation& units() const { return units_; }
  /// The fixed terms alone, η₀.
  const Matrix& null_model() const { return null_model_; }
  /// What the present rung adds to that.
  Matrix rung_model() const;
  /// The positions of its features among those of the rung above, and its coefficients for them.
  const Indices& survivors() const { return survivors_; }
  const Matrix& coefficients() const { return mode_.coefficients; }
  /// Features of the design, by the last rung that held them and then by their strength there.
  Indices strongest(Index count) const;
  bool converged() const { return converged_; }

 private:
  void fit_null_model(StopToken stop);
  void set_priors();
  void solve(const Control& control);

  Standardisation units_;
  RidgeProblem problem_;  // Of the present rung.
  double budget_;         // The sum of its features' variances, over the root of their number.
  Matrix null_model_;
  Mode mode_;         // Of the problem.
  Indices kept_;      // Its features' positions in the whole design.
  Vector strengths_;  // s for each of those.
  Indices survivors_;
  std::vector<std::pair<Indices, Vector>> rungs_;  // `kept_` and `strengths_` of each so far.
  bool converged_ = true;
};

}  // namespace cosift
