#pragma once

#include <optional>
#include <span>

#include "engine/families/family.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

/// The problem min loss + ½ Σ b_j²/γ_j: the negative log posterior of a linear model whose
/// weights have independent normal priors. The family has one column.
struct RidgeProblem {
  Design design;
  Family family;
  Vector variances;      ///< γ, one a column of the design.
  Matrix loadings = {};  ///< The features' common_factors, if known; they speed up L-BFGS.

  /// The problem on the features at the given positions, and the fixed terms.
  /// Their design may be given, if it is at hand.
  RidgeProblem keep(const Indices& features, std::optional<Design> kept = {}) const;

  /// The column positions of those features and of the fixed terms.
  Indices columns_with(const Indices& features) const;

  Sizes sizes() const { return Sizes::of(design); }
};

/// The objective of a RidgeProblem at one point. The problem must outlive it.
class RidgePoint {
 public:
  /// Collective. `curvatures` is h near there, if it is known. With no coefficients, the point is
  /// nowhere until it has moved in full precision.
  RidgePoint(const RidgeProblem& problem, Vector coefficients, Vector curvatures = {});

  /// Collective. Single precision needs storage that allows_steps.
  void move_to(Vector coefficients, Precision precision = Precision::full);

  /// Collective. Moves each point to its target, in one pass over a design that has the columns of
  /// them all. If there are several, their losses must be sums over samples.
  static void move_together(const Design& whole, std::span<RidgePoint* const> points,
                            std::span<const Vector> targets, Precision precision);
  /// Collective. Likewise measures their column_curvatures.
  static void measure_together(const Design& whole, std::span<RidgePoint* const> points);

  const Vector& coefficients() const { return coefficients_; }
  double value() const { return value_; }
  const Vector& gradient() const { return gradient_; }

  const RidgeProblem& problem() const { return *problem_; }
  /// Without the prior.
  const Loss& loss() const { return loss_; }

  /// Collective. z for this rank's samples.
  Matrix sample_curvatures() const { return problem_->family.curvatures(loss_); }

  /// Collective. h_j = Σ_i z_i x_ij², which costs a pass the first time at each point.
  const Vector& column_curvatures();

  /// h as last measured or given.
  const Vector& known_curvatures() const { return column_curvatures_; }
  /// Makes is_solved go by that h.
  void trust_known_curvatures() { trusts_known_ = true; }

  /// max_j |g_j|/√(h_j + 1/γ_j), with h as last measured.
  double scaled_gradient() const;

  /// Collective. Whether the scaled gradient, with h measured here, is below `tolerance`.
  bool is_solved(double tolerance);
  /// Whether that would cost a pass.
  bool awaits_curvatures(double tolerance) const;

 private:
  void arrive_at(Vector coefficients);
  const Indices& columns_in(const Design& whole);

  const RidgeProblem* problem_;
  Vector coefficients_;
  Loss loss_;
  double value_ = 0;
  Vector gradient_;
  Vector column_curvatures_;
  bool curvatures_are_current_ = false;
  bool trusts_known_ = false;
  Indices columns_in_whole_;
};

}  // namespace cosift
