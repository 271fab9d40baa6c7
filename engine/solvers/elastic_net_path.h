#pragma once

#include "engine/parallel/stop_token.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

/// Follows the minimiser of glmnet's objective, mean loss + λ Σ (α|b_j| + (1 − α)b_j²/2),
/// as λ falls. Each λ is solved on a working set by proximal Newton or quasi-Newton steps, and
/// then checked against all features.
class ElasticNetPath {
 public:
  /// Collective. Starts with the fixed terms alone. Of the problem's variances, only theirs count.
  ElasticNetPath(RidgeProblem problem, double alpha, StopToken stop = {});

  /// The smallest λ at which no feature is active.
  double largest_lambda() const { return largest_lambda_; }

  /// Collective. Solves until no optimality condition is off by more than `tolerance` times λ, and
  /// says whether it got there.
  bool move_to(double lambda, double tolerance);

  const Vector& coefficients() const { return coefficients_; }
  /// Summed over the samples, without the penalty.
  double loss() const { return loss_; }
  /// The share of the starting deviance that the features explain.
  double explained() const;

 private:
  bool solve_on(const Indices& features, double lambda, double tolerance);
  void evaluate();

  RidgeProblem problem_;
  double alpha_;
  StopToken stop_;
  Vector coefficients_;
  Vector gradient_;  // Of the summed loss alone.
  double loss_ = 0;
  double first_loss_ = 0;
  double largest_lambda_ = 0;
  double lambda_ = 0;
};

}  // namespace cosift
