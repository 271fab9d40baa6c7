#include "engine/models/ladder/imitation.h"

#include <cmath>

#include "engine/base/ranking.h"
#include "engine/models/null_model.h"

namespace cosift {
namespace {

constexpr double penalty = 100;

// Collective. A'B over all samples.
Matrix sample_sums(const Communicator& comm, const Matrix& a, const Matrix& b) {
  Matrix products = a.transpose().lazyProduct(b);
  comm.sum(entries(products));
  return products;
}

// Collective. Each column at mean 0 and deviation 1, so that a rare class counts as much as a
// common one; or zero, if it is constant but for rounding.
Matrix standardised(const Communicator& comm, Matrix columns, const Vector& weights) {
  constexpr double rounding = 1e-12;
  const Vector shares = weights / std::max(comm.sum(weights.sum()), rounding);
  columns.rowwise() -= sample_sums(comm, shares, columns).row(0);
  const Array deviations = sample_sums(comm, columns.cwiseAbs2(), shares).array().sqrt();
  return columns * (deviations > rounding).select(1 / deviations, 0).matrix().asDiagonal();
}

// Collective.
Matrix target_of(const Communicator& comm, const RidgeFit& model) {
  const Vector& weights = model.family.weights();
  // A family's residuals are weighted, and are the fit less the outcome.
  const Array per_weight = (weights.array() > 0).select(-1 / weights.array(), 0);
  const Matrix residuals = model.family.at(model.offsets).residuals.array().colwise() * per_weight;
  return standardised(comm, model.margins, weights) + standardised(comm, residuals, weights);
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
    Matrix weighted = weights.asDiagonal() * columns;
    return z.transpose_times({{{&shortlist, &weighted}}}, 2)[0];
  };
  const Matrix weighted_terms = weights.asDiagonal() * fixed_terms;
  const Matrix basis = fixed_terms.lazyProduct(inverse_root(comm, fixed_terms, weighted_terms));
  const Matrix target = target_of(comm, model);

  Matrix factor(shortlist.size(), basis.cols() + count);
  const auto of_fixed = factor.leftCols(basis.cols()) = with_genes(basis);
  Matrix left = with_genes(target) -
                of_fixed.lazyProduct(sample_sums(comm, basis, weights.asDiagonal() * target));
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
