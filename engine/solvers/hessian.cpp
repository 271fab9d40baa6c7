#include "engine/solvers/hessian.h"

#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"

namespace cosift {

void Hessian::factor(const Matrix& sample_curvatures) {
  const Design& design = problem_->design;
  factor_ = {};
  const Vector z = sample_curvatures;
  if (form_ == Form::primal) {
    factor_from(cosift::column_gram(design, z, precision_));
    return;
  }
  if (sample_gram_.size() == 0) {
    if (!allows_single_dual(
            design.comm().from_root(problem_->variances.head(design.features()).sum())))
      precision_ = Precision::full;
    sample_gram_ = sample_gram(design, problem_->variances, precision_);
    my_samples_ = local_range(design.comm(), design.local_samples());
  }
  roots_ = gather_samples(design.comm(), z).cwiseSqrt();
  factor_ = factor_identity_plus(sample_gram_);
}

void Hessian::factor_from(Matrix column_gram) {
  column_gram_ = std::move(column_gram);
  roots_ = problem_->variances.cwiseSqrt();
  factor_ = {};
  factor_ = factor_identity_plus(column_gram_);
}

Cholesky Hessian::factor_identity_plus(const Matrix& gram) const {
  Matrix system = roots_.asDiagonal() * gram * roots_.asDiagonal();
  system.diagonal().array() += 1;
  Cholesky factor(std::move(system));
  if (problem_->design.comm().min(factor.succeeded() ? 1 : 0) == 0) {
    throw run_error(
        "numerical failure: the Hessian is not positive definite. Try ⟦parameter⟧ "
        "solver=lbfgs ⟦parameter⟧ curvature=estimate.");
  }
  return factor;
}

Matrix Hessian::solve_scaled(const Matrix& v) const {
  Matrix solution = roots_.asDiagonal() * factor_.solve_each(roots_.asDiagonal() * v);
  problem_->design.comm().broadcast(entries(solution));
  return solution;
}

Matrix Hessian::solve(const Matrix& v) const {
  if (form_ == Form::primal) return solve_scaled(v);
  // Woodbury: H⁻¹ = Γ − ΓX'Z^½(WW' + I)⁻¹Z^½XΓ.
  const Design& design = problem_->design;
  const Vector& gamma = problem_->variances;
  const Matrix dual =
      solve_scaled(gather_samples(design.comm(), design.times(gamma.asDiagonal() * v)));
  return gamma.asDiagonal() *
         (v - design.transpose_times(dual.middleRows(my_samples_.begin, my_samples_.size())));
}

Vector Hessian::determined_shares() const {
  const Design& design = problem_->design;
  if (form_ == Form::dual) {
    // diag(W'(WW' + I)⁻¹W)
    return problem_->variances.cwiseProduct(
        column_squares(design, roots_.segment(my_samples_.begin, my_samples_.size()),
                       factor_.inverse_factor(), precision_));
  }
  Vector shares = Vector::Zero(design.columns());
  if (design.comm().is_root()) {
    // diag((W'W + I)⁻¹W'W)
    const Matrix products = factor_.inverse().cwiseProduct(column_gram_);
    shares = roots_.cwiseProduct(products * roots_);
  }
  design.comm().sum(entries(shares));
  return shares;
}

}  // namespace cosift
