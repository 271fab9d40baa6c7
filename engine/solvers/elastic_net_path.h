#pragma once

#include "engine/parallel/stop_token.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

/// What multiplies each feature's two penalties. An empty list stands for all ones.
struct PenaltyFactors {
  Vector of_size;
  Vector of_square;
};

/// Follows the minimiser of glmnet's objective, mean loss + λ Σ (α|b_j| + (1 − α)b_j²/2),
/// as λ falls. Each λ is solved on a working set by proximal Newton or quasi-Newton steps, and
/// then checked against all features. The family may have several columns, whose weights are
/// penalised one by one.
class ElasticNetPath {
 public:
  /// Collective. Starts with the unpenalised terms alone. Of the problem's variances, only those of
  /// the fixed terms count.
  ElasticNetPath(RidgeProblem problem, double alpha, StopToken stop = {},
                 PenaltyFactors factors = {});

  /// The smallest λ at which no feature is active.
  double largest_lambda() const { return largest_lambda_; }

  /// Collective. Solves until no optimality condition is off by more than `tolerance` times λ, and
  /// says whether it got there.
  bool move_to(double lambda, double tolerance);

  const Matrix& coefficients() const { return coefficients_; }
  /// Summed over the samples, without the penalty.
  double loss() const { return loss_; }
  /// The share of the starting deviance that the features explain.
  double explained() const;

 private:
  using Choice = Eigen::ArrayXX<bool>;  // Of the features' weights.

  bool solve_on(const Choice& chosen, double lambda, double tolerance);
  void evaluate();
  Eigen::ArrayXXd pulls() const;

  RidgeProblem problem_;
  double alpha_;
  StopToken stop_;
  PenaltyFactors factors_;
  Matrix coefficients_;
  Matrix gradient_;  // Of the summed loss alone.
  double loss_ = 0;
  double first_loss_ = 0;
  double largest_lambda_ = 0;
  double lambda_ = 0;
};

}  // namespace cosift
