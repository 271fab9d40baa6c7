#include "engine/models/ladder/imitation.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/base/ranking.h"
#include "engine/models/null_model.h"

namespace cosift {
namespace {

constexpr double penalty = 100;

// Collective. A'B over all samples.
Matrix sample_sums(const Communicator& comm, const Matrix& a, const SampleTable& b) {
  Matrix products = Matrix::Zero(a.cols(), b.columns());
  for (const Range rows : b.stretches())
    products += a.middleRows(rows.begin, rows.size()).transpose().lazyProduct(b.get(rows));
  comm.sum(entries(products));
  return products;
}

// Collective. The model's margins plus the null model's residuals, times the samples' weights. Each
// column of both is first put at mean 0 and deviation 1, so that a rare class counts as much as a
// common one; or at zero, if it is constant but for rounding.
SampleTable weighted_target(const Communicator& comm, const Matrix& fixed_terms,
                            const RidgeFit& model) {
  constexpr double rounding = 1e-12;
  const Index width = model.margins.columns();
  const std::vector<FamilyStretch> stretches =
      FamilyStretch::all_of(comm, model.family, model.margins);
  const double total = std::max(comm.sum(model.family.weights().sum()), rounding);
  Eigen::RowVectorXd means = Eigen::RowVectorXd::Zero(2 * width);
  const auto centred = [&](const FamilyStretch& some) {
    const auto weights = some.family.weights().array();
    // A family's residuals are weighted, and are the fit less the outcome.
    const Array per_weight = (weights > 0).select(-1 / weights, 0);
    const Matrix offsets = fixed_margins(fixed_terms, some.rows, model.null_terms);
    Matrix both(some.rows.size(), 2 * width);
    both.leftCols(width) = model.margins.get(some.rows);
    both.rightCols(width) = some.family.at(offsets).residuals.array().colwise() * per_weight;
    return Matrix(both.rowwise() - means);
  };
  const auto mean_of_power = [&](bool is_square) {
    Eigen::RowVectorXd sums = Eigen::RowVectorXd::Zero(2 * width);
    for (const FamilyStretch& some : stretches) {
      Matrix values = centred(some);
      if (is_square) values = values.cwiseAbs2();
      sums += some.family.weights().transpose().lazyProduct(values) / total;
    }
    comm.sum(entries(sums));
    return sums;
  };
  means = mean_of_power(false);
  const Array deviations = mean_of_power(true).transpose().array().sqrt();
  const Vector scales = (deviations > rounding).select(1 / deviations, 0);
  SampleTable target = model.margins.alike();
  for (const FamilyStretch& some : stretches) {
    const Matrix both = some.family.weights().asDiagonal() * centred(some) * scales.asDiagonal();
    target.set(some.rows, both.leftCols(width) + both.rightCols(width));
  }
  return target;
}

}  // namespace

// A pivoted Cholesky factorisation of G + penalty·I, with G = Z'WZ, whose first columns are those
// of the fixed terms. It needs only the pivots' columns of G.
Indices imitating_genes(const LimitedMatrix& z, const Matrix& fixed_terms, const RidgeFit& model,
                        Index count, const Indices& included, StopToken stop) {
  const CentredGenes& shortlist = model.genes;
  const Communicator& comm = z.comm();
  const Vector& weights = model.family.weights();
  const auto with_genes = [&](const Matrix& columns) {
    return z.transpose_times(shortlist, SampleTable(weights.asDiagonal() * columns), 2);
  };
  const Matrix weighted_terms = weights.asDiagonal() * fixed_terms;
  const Matrix basis = fixed_terms.lazyProduct(inverse_root(comm, fixed_terms, weighted_terms));
  SampleTable target = weighted_target(comm, fixed_terms, model);
  const Matrix target_on_basis = sample_sums(comm, basis, target);

  Matrix factor(shortlist.size(), basis.cols() + count);
  const auto of_fixed = factor.leftCols(basis.cols()) = with_genes(basis);
  Matrix left =
      z.transpose_times(shortlist, std::move(target), 2) - of_fixed.lazyProduct(target_on_basis);
  Array diagonal(shortlist.size());
  for (Index j = 0; j < diagonal.size(); ++j)
    diagonal[j] = weights.dot(z.column(shortlist, j).cwiseAbs2());
  comm.sum(entries(diagonal));
  diagonal += penalty - of_fixed.rowwise().squaredNorm().array();

  Indices chosen;
  for (Index done = basis.cols(); done < factor.cols(); ++done) {
    stop.check(comm);
    Array gains = left.rowwise().squaredNorm().array() / diagonal.max(penalty);
    if (chosen.size() < included.size()) {
      const Array own = gains(included);
      gains.setConstant(-1);
      gains(included) = own;
    }
    gains(chosen).setConstant(-1);
    const Index pivot = chosen.emplace_back(comm.from_root(best_of(entries(gains), 1)[0]));
    const double root = std::sqrt(diagonal[pivot]);
    Vector column = with_genes(z.column(shortlist, pivot));
    if (done > 0) column -= factor.leftCols(done) * Vector(factor.row(pivot).head(done));
    factor.col(done) = column / root;
    left -= factor.col(done).lazyProduct(Eigen::RowVectorXd(left.row(pivot) / root));
    diagonal -= factor.col(done).array().square();
  }
  return chosen;
}

}  // namespace cosift
