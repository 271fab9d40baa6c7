#include "engine/solvers/common_factors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/random.h"
#include "engine/solvers/decompositions.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {
namespace {

constexpr Index most_factors = 30;
// A smaller eigenvalue costs L-BFGS no more than the noise does.
constexpr double least_eigenvalue = 3;
// Twins are nearly all factor, but must keep some curvature of their own.
constexpr double largest_common_share = 0.9;

Matrix random_directions(Index rows, Index columns) {
  Matrix directions(rows, columns);
  RandomTable(0, Stream::solver_starts).normals(0, entries(directions));
  return directions;
}

// A number in [0, 1) for each sample that comes from its values, so that subsamples depend neither
// on the order of the rows nor on the ranks.
Array sample_keys(const Design& design) {
  const Array spread = 100 * design.times(random_directions(design.columns(), 1)).array();
  return spread - spread.floor();
}

// Collective. X'XV to six digits: the gradient of ½‖XV‖², after a step from zero.
Matrix rough_gram_times(const Design& design, const Matrix& v) {
  const Matrix zero = Matrix::Zero(design.local_samples(), v.cols());
  Loss loss{0, Matrix::Zero(v.rows(), v.cols()), zero, zero};
  design.add_pass(
      Precision::single, v,
      [](const kernels::Batch& batch) {
        std::ranges::fill(batch.residuals, kernels::Lanes{});
        for (Index k = 0; k < std::ssize(batch.margins); ++k)
          std::copy_n(batch.margins[k].begin(), batch.count, batch.residuals[k].begin());
        return 0.0;
      },
      loss);
  return std::move(loss.gradient);
}

}  // namespace

Matrix common_factors(const Design& design) {
  if (!repays_common_factors(Sizes::of(design))) return {};
  const Array keys = sample_keys(design);
  const auto part = [&](double from, double to) {
    return design.subset(
        where(keys.size(), [&](Index i) { return keys[i] >= from && keys[i] < to; }));
  };
  Matrix basis = random_directions(design.columns(), most_factors);
  const bool in_single = allows_steps(Storage::of(design, most_factors));
  const auto multiplied = [&](const Design& rows) {
    basis.bottomRows(design.fixed_terms()).setZero();
    return in_single ? rough_gram_times(rows, basis) : rows.transpose_times(rows.times(basis));
  };

  // Sampling error leaves an eigenvalue of about 1 + p/m behind, for m rows.
  const double share = std::min(0.5, 2 * real(design.features()) / real(design.samples()));
  for (const double used : {share / 4, share / 4, share}) {
    basis.topRows(design.features()) =
        orthonormal_basis(multiplied(part(0, used)).topRows(design.features()));
    design.comm().broadcast(entries(basis));
  }

  // Other rows measure the eigenvalues, so that the subsample's own noise is not taken for factors.
  const Design fresh = part(0.5, 0.5 + share / 4);
  const Matrix product = multiplied(fresh) / real(std::max<Index>(fresh.samples(), 1));
  EigenPairs pairs = symmetric_eigenpairs(basis.transpose() * product);
  design.comm().broadcast(entries(pairs.values));
  const Index count = (pairs.values.array() > least_eigenvalue).count();
  if (count == 0) return {};
  Matrix loadings = basis.topRows(design.features()) * pairs.vectors.rightCols(count);
  loadings.array().rowwise() *= (pairs.values.tail(count).array() - 1).sqrt().transpose();
  const Array common = loadings.rowwise().squaredNorm();
  loadings.array().colwise() *= (largest_common_share / common.max(largest_common_share)).sqrt();
  design.comm().broadcast(entries(loadings));
  return loadings;
}

}  // namespace cosift
