#pragma once

#include "engine/matrix/gram.h"
#include "engine/solvers/cholesky.h"
#include "engine/solvers/ridge_problem.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

/// A factorisation of H = X'ZX + Γ⁻¹ for a RidgeProblem, which must outlive it. Z is diagonal;
/// where the family's Hessian is more, this is a preconditioner.
///
/// Ranks may have different processors, and so round differently in BLAS. Whatever steers the
/// solver is therefore taken from the root or from a reduction.
class Hessian {
 public:
  using Form = HessianForm;

  Hessian(const RidgeProblem& problem, Form form, Precision precision = Precision::full)
      : problem_(&problem), form_(form), precision_(precision) {}

  /// Collective. Factors H for the given z of this rank's samples.
  void factor(const Matrix& sample_curvatures);

  /// Collective. Factors the primal form from a known X'ZX, with no pass over X.
  void factor_from(Matrix column_gram);

  Form form() const { return form_; }
  bool is_factored() const { return roots_.size() > 0; }

  /// X'ZX as last factored in primal form; otherwise empty.
  const Matrix& column_gram() const { return column_gram_; }

  /// Collective. H⁻¹V.
  Matrix solve(const Matrix& v) const;

  /// Collective. e_j = 1 − (H⁻¹)_jj/γ_j, computed without that subtraction, which cancels.
  Vector determined_shares() const;

 private:
  Cholesky factor_identity_plus(const Matrix& gram) const;
  Matrix solve_scaled(const Matrix& v) const;

  const RidgeProblem* problem_;
  Form form_;
  Precision precision_;  // Of the products with X.
  Matrix column_gram_;
  Matrix sample_gram_;  // XΓX', which does not depend on z.
  Vector roots_;        // Γ^½ in primal form; Z^½ of all samples in dual form.
  Range my_samples_;
  Cholesky factor_;
};

}  // namespace cosift
