#pragma once

#include <optional>

#include "engine/matrix/design.h"

namespace cosift {

/// The problem min Σ logistic loss + ½ Σ b_j²/γ_j: the negative log posterior of a logistic model
/// whose weights have independent normal priors.
struct RidgeLogistic {
  Design design;
  Vector labels;         ///< 0 or 1 for each of this rank's samples.
  Vector variances;      ///< γ, one a column.
  Matrix loadings = {};  ///< The features' common_factors, if known; they speed up L-BFGS.

  /// The problem on the features at the given positions, and the fixed terms.
  /// Their design may be given, if it is at hand.
  RidgeLogistic keep(const Indices& features, std::optional<Design> kept = {}) const;

  /// The column positions of those features and of the fixed terms.
  Indices columns_with(const Indices& features) const;
};

/// The objective of a RidgeLogistic at one point. The problem must outlive it.
class RidgePoint {
 public:
  /// Collective. `curvatures` is h near there, if it is known.
  RidgePoint(const RidgeLogistic& problem, Vector coefficients, Vector curvatures = {});

  /// Collective. Single precision needs a design that allows_steps.
  void move_to(Vector coefficients, Precision precision = Precision::full);

  const Vector& coefficients() const { return coefficients_; }
  double value() const { return value_; }
  const Vector& gradient() const { return gradient_; }

  /// μ − y and z = μ(1 − μ) for this rank's samples.
  const Vector& residuals() const { return loss_.residuals; }
  Vector sample_curvatures() const;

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

 private:
  const RidgeLogistic* problem_;
  Vector coefficients_;
  LogisticLoss loss_;  // Without the prior.
  double value_ = 0;
  Vector gradient_;
  Vector column_curvatures_;
  bool curvatures_are_current_ = false;
  bool trusts_known_ = false;
};

}  // namespace cosift
