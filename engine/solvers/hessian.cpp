#include "engine/solvers/hessian.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"

namespace cosift {

void Hessian::factor(const Matrix& sample_curvatures) {
  // K margins have K − 1 differences to share their curvature.
  const Vector z =
      sample_curvatures.rowwise().sum() / real(std::max<Index>(sample_curvatures.cols() - 1, 1));
  const Design& design = problem_->design;
  if (form_ == Form::primal) {
    factor_from(cosift::column_gram(design, z, precision_));
    return;
  }
  if (sample_gram_.size() == 0) {
    sample_gram_ = sample_gram(design, problem_->variances);
    my_samples_ = local_range(design.comm(), design.local_samples());
  }
  factor_identity_plus(sample_gram_, gather_samples(design.comm(), z).cwiseSqrt());
}

void Hessian::factor_from(Matrix column_gram) {
  column_gram_ = std::move(column_gram);
  factor_identity_plus(column_gram_, problem_->variances.cwiseSqrt());
}

void Hessian::factor_identity_plus(const Matrix& gram, const Vector& roots) {
  roots_ = roots;
  Matrix system = roots.asDiagonal() * gram * roots.asDiagonal();
  system.diagonal().array() += 1;
  cholesky_ = Cholesky(std::move(system));
  if (problem_->design.comm().min(cholesky_.succeeded() ? 1 : 0) == 0) {
    throw run_error(
        "numerical failure: the Hessian is not positive definite. Try ⟦parameter⟧ "
        "solver=lbfgs ⟦parameter⟧ curvature=estimate.");
  }
  factored_ = true;
}

Matrix Hessian::solve_scaled(const Matrix& v) const {
  Matrix solution = roots_.asDiagonal() * cholesky_.solve_each(roots_.asDiagonal() * v);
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
  Vector shares = Vector::Zero(design.columns());
  if (form_ == Form::dual) {
    // diag(W'(WW' + I)⁻¹W)
    const Vector my_roots = roots_.segment(my_samples_.begin, my_samples_.size());
    const Matrix whitening = cholesky_.inverse_factor();
    for_each_column_panel(design,
                          [&](Range columns, RowMajorMatrix& panel) {
                            multiply_by_lower(whitening, panel);
                            Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(columns.size());
                            for (Index i = 0; i < panel.rows(); ++i)
                              squares += panel.row(i).cwiseAbs2();
                            shares.segment(columns.begin, columns.size()) = squares;
                          },
                          {.rows = &my_roots});
    shares.array() *= problem_->variances.array();
  } else if (design.comm().is_root()) {
    // diag((W'W + I)⁻¹W'W)
    const Matrix products = cholesky_.inverse().cwiseProduct(column_gram_);
    shares = roots_.cwiseProduct(products * roots_);
  }
  design.comm().sum(entries(shares));
  return shares;
}

}  // namespace cosift
