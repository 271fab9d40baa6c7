#include "engine/models/adjusted_features.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/matrix/gram.h"
#include "engine/models/null_model.h"

namespace cosift {

namespace {

// A share of a sum of squares that is below this is rounding.
constexpr double least_unexplained = 1e-10;

}  // namespace

AdjustedFeatures::AdjustedFeatures(const Design& design, Vector weights)
    : design_(design),
      squares_(design.comm(), Gaussian{Vector::Zero(design.local_samples()), std::move(weights)}),
      terms_(Matrix::Ones(design.local_samples(), design.fixed_terms() + 1)) {
  terms_.leftCols(design.fixed_terms()) = fixed_terms_of(design);
  const Matrix weighted = squares_.weights().asDiagonal() * terms_;
  root_ = inverse_root(design.comm(), terms_, weighted);
  const Matrix explained = design.transpose_times(weighted * root_);
  const Array left =
      design.weighted_squares(squares_.weights()) - explained.rowwise().squaredNorm();
  positions_ = design.comm().from_root(where(design.features(), [&](Index j) {
    return left[j] > least_unexplained * real(design.samples());
  }));
  explained_ = explained(positions_, Eigen::indexing::all);
  lengths_ = left(positions_).sqrt();
}

void AdjustedFeatures::for_each_block(
    const Indices& some, const std::function<void(const RowMajorMatrix&)>& visit) const {
  constexpr Index block_rows = 32;
  const Design kept = design_.with_packing(false).keep(pick(positions_, some));
  const Matrix slopes = root_ * explained_(some, Eigen::indexing::all).transpose();
  const Array scales = unexplained()(some).rsqrt();
  for (Index first = 0; first < terms_.rows(); first += block_rows) {
    RowMajorMatrix block(std::min(block_rows, terms_.rows() - first), kept.features());
    kept.copy_block({first, first + block.rows()}, {0, block.cols()}, block.data());
    block -= terms_.middleRows(first, block.rows()) * slopes;
    block.array().rowwise() *= scales.transpose();
    visit(block);
  }
}

AdjustedFeatures::Response AdjustedFeatures::against(const Vector& weighted_response) const {
  const Communicator& comm = design_.comm();
  const Array weights = squares_.weights();
  Vector sums = terms_.transpose().lazyProduct(weighted_response);
  comm.sum(entries(sums));
  const Vector fitted = root_.transpose().lazyProduct(sums);
  const double squares =
      comm.sum((weights > 0).select(weighted_response.array().square() / weights, 0).sum()) -
      fitted.squaredNorm();
  if (comm.from_root(squares <= least_unexplained * real(design_.samples())))
    return {Vector::Zero(lengths_.size()), 0};
  const Vector products = design_.transpose_times(weighted_response);
  const Array adjusted = products(positions_) - explained_.lazyProduct(fitted);
  return {adjusted / lengths_ / std::sqrt(squares), squares};
}

Vector AdjustedFeatures::times(const Vector& v) const {
  const Vector scaled = v.array() / lengths_;
  Vector coefficients = Vector::Zero(design_.columns());
  coefficients(positions_) = scaled;
  const Vector products = squares_.at(design_, coefficients).gradient;
  return (products(positions_) - explained_ * (explained_.transpose() * scaled)).array() / lengths_;
}

Matrix AdjustedFeatures::among(const Indices& some) const {
  const Index count = std::ssize(some);
  const Matrix explained = explained_(some, Eigen::indexing::all);
  const Vector scales = lengths_(some).inverse();
  const Matrix gram = column_gram(design_.keep(pick(positions_, some)), squares_.weights());
  return scales.asDiagonal() *
         (gram.topLeftCorner(count, count) - explained * explained.transpose()) *
         scales.asDiagonal();
}

}  // namespace cosift
