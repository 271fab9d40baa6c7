#include "engine/models/null_model.h"

#include <utility>

#include "engine/solvers/decompositions.h"

namespace cosift {
namespace {

// Collective. Z'V.
Matrix products_of(const Communicator& comm, const Matrix& terms, const Matrix& values) {
  Matrix products = terms.transpose() * values;
  comm.sum(entries(products));
  return products;
}

}  // namespace

Matrix fixed_terms_of(const Design& design) {
  RowMajorMatrix terms(design.local_samples(), design.fixed_terms());
  if (terms.size() > 0)
    design.copy_block({0, terms.rows()}, {design.features(), design.columns()}, terms.data());
  return terms;
}

Matrix inverse_root(const Communicator& comm, const Matrix& terms, const Matrix& weighted_terms) {
  // Where a level's samples are all of one class, Newton's steps end at margins of about 20.
  constexpr double least_information = 1e-10;
  if (terms.cols() == 0) return {};
  const double bar = least_information * real(comm.sum(terms.rows()));
  const auto [values, vectors] = symmetric_eigenpairs(products_of(comm, terms, weighted_terms));
  const Index kept = comm.from_root((values.array() > bar).count());
  Matrix root = vectors.rightCols(kept) * values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
  comm.broadcast(entries(root));
  return root;
}

NullModel NullModel::of(const Design& design, const Family& family) {
  constexpr int most_steps = 100;
  constexpr double solved = 1e-20;
  constexpr double rounding = 1e-12;
  const Communicator& comm = design.comm();
  const double samples = real(design.samples());
  const Matrix terms = fixed_terms_of(design);
  NullModel model{Vector::Zero(terms.cols()), family.at(Matrix::Zero(terms.rows(), 1)), terms, {}};
  for (int steps = 0; terms.cols() > 0; ++steps) {
    const MarginHessian hessian = family.hessian(model.loss);
    for (Index c = 0; c < terms.cols(); ++c) model.curved_terms.col(c) = hessian(terms.col(c));
    model.root = inverse_root(comm, terms, model.curved_terms);
    const Vector slope =
        model.root.transpose().lazyProduct(products_of(comm, terms, model.loss.residuals));
    if (steps == most_steps || comm.from_root(slope.squaredNorm() < solved * samples)) break;
    Vector step = -model.root.lazyProduct(slope);
    Loss next = family.at(terms.lazyProduct(model.coefficients + step));
    while (
        comm.from_root(next.value > model.loss.value + rounding * (samples + model.loss.value))) {
      step /= 2;
      next = family.at(terms.lazyProduct(model.coefficients + step));
    }
    model.coefficients += step;
    model.loss = std::move(next);
  }
  return model;
}

bool NullModel::determines(Index term) const {
  // The root's columns are orthogonal, and such a term lies in their span.
  return root.cols() > 0 && root.colwise().normalized().row(term).squaredNorm() > 1 - 1e-6;
}

}  // namespace cosift
