#include "engine/matrix/design.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/matrix/block_pass.h"
#include "engine/matrix/moments.h"

namespace cosift {
namespace {

// Centring by algebra loses log10(|centre|/scale) digits. Past two, the kernels subtract instead,
// which costs them a third more arithmetic.
constexpr double largest_algebraic_centre = 100;

// Adds what X·V has beside the kernels' product: the fixed terms, and the features' offsets.
void add_unstored_part(const Matrix& fixed, const Vector& offsets, const Matrix& v,
                       Matrix& margins) {
  for (Index k = 0; k < v.cols(); ++k) {
    double centring = offsets.dot(v.col(k).head(offsets.size()));
    if (fixed.cols() == 0) margins.col(k).array() -= centring;
    for (Index t = 0; t < fixed.cols(); ++t)
      margins.col(k).array() +=
          fixed.col(t).array() * v(offsets.size() + t, k) - std::exchange(centring, 0);
  }
}

// What X'R needs of R beside the kernels' product: its products with the fixed terms, and then its
// totals.
Matrix unstored_sums(const Matrix& fixed, const Matrix& r) {
  Matrix sums(fixed.cols() + 1, r.cols());
  sums.topRows(fixed.cols()) = fixed.transpose().lazyProduct(r);
  sums.row(fixed.cols()) = r.colwise().sum();
  return sums;
}

}  // namespace

Design::Design(Samples samples, Indices features, const Vector& centres, const Vector& scales)
    : store_(std::move(samples), features),
      sample_count_(comm().sum(local_samples())),
      feature_ids_(std::move(features)),
      centres_(centres(feature_ids_)),
      scales_(scales(feature_ids_)),
      fixed_(local_samples(), 0) {
  choose_centring();
}

Design Design::standardised_with_intercept(const Samples& samples) {
  const ColumnMoments moments = column_moments(samples);
  Design design(samples, moments.varying(), moments.mean, moments.deviation);
  design.fixed_ = Matrix::Ones(samples.local_count(), 1);
  return design;
}

Design Design::keep(const Indices& positions) const {
  Design kept = *this;
  kept.feature_ids_ = pick(feature_ids_, positions);
  kept.store_ = store_.keep(positions);
  kept.centres_ = centres_(positions);
  kept.scales_ = scales_(positions);
  kept.choose_centring();
  return kept;
}

Design Design::with_packing(bool packs) const {
  Design same = *this;
  same.store_ = store_.with_packing(packs);
  same.choose_centring();
  return same;
}

void Design::add_fixed_terms(const Matrix& columns) {
  fixed_.conservativeResize(Eigen::NoChange, fixed_.cols() + columns.cols());
  fixed_.rightCols(columns.cols()) = columns;
}

Design Design::subset(const Indices& positions) const {
  Design part = *this;
  part.store_ = store_.subset(positions);
  part.sample_count_ = comm().sum(part.local_samples());
  part.fixed_ = fixed_(positions, Eigen::indexing::all);
  return part;
}

void Design::choose_centring() {
  centres_by_algebra_ = centres_;
  kernel_shift_.resize(0);
  if ((centres_.array().abs() > largest_algebraic_centre * scales_.array()).any()) {
    centres_by_algebra_.setZero();
    kernel_shift_.setZero(matrix().columns());
    kernel_shift_(store_.columns()) = centres_;
  }
}

kernels::Rows Design::stored_rows() const {
  return store_.rows(subtracts_centres() ? kernel_shift_.data() : nullptr);
}

// Coefficients for the stored columns; those that are not features get zero.
Matrix Design::to_stored(const Matrix& v) const {
  Matrix stored = Matrix::Zero(matrix().columns(), v.cols());
  stored(store_.columns(), Eigen::indexing::all) =
      v.topRows(features()).array().colwise() / scales_.array();
  return stored;
}

// This rank's part of X'R, from its unstored_sums and the kernels' product with the stored columns.
Matrix Design::from_stored(const Matrix& products, const Matrix& sums) const {
  Matrix result(columns(), sums.cols());
  result.topRows(features()) = (products(store_.columns(), Eigen::indexing::all) -
                                centres_by_algebra_ * sums.row(fixed_terms()))
                                   .array()
                                   .colwise() /
                               scales_.array();
  result.bottomRows(fixed_terms()) = sums.topRows(fixed_terms());
  return result;
}

Matrix Design::times(const Matrix& v) const {
  Matrix product(local_samples(), v.cols());
  kernels::multiply(stored_rows(), to_stored(v).data(), v.cols(), product.data());
  add_unstored_part(fixed_, centres_by_algebra_.cwiseQuotient(scales_), v, product);
  return product;
}

Matrix Design::transpose_times(const Matrix& r) const {
  Matrix products = Matrix::Zero(matrix().columns(), r.cols());
  kernels::add_transposed(stored_rows(), r.data(), r.cols(), products.data());
  Matrix result = from_stored(products, unstored_sums(fixed_, r));
  comm().sum(entries(result));
  return result;
}

// This rank's Σ w(x − c)² for each feature, from sums that need no centre and so can be shared.
Matrix Design::squares_by_algebra(const Matrix& weights) const {
  const auto summed = [&](kernels::PassKind kind) -> Eigen::ArrayXXd {
    Matrix sums = Matrix::Zero(matrix().columns(), weights.cols());
    kernels::run_by_blocks({.kind = kind,
                            .a = stored_rows(),
                            .vectors = weights.cols(),
                            .weights = weights.data(),
                            .gradient = sums.data()});
    return sums(store_.columns(), Eigen::indexing::all);
  };
  const Eigen::ArrayXXd squares = summed(kernels::PassKind::squares);
  const Eigen::ArrayXXd rest = centres_.lazyProduct(weights.colwise().sum().eval()).array() -
                               2 * summed(kernels::PassKind::transposed);
  return (squares + rest.colwise() * centres_.array()).max(0);
}

Matrix Design::weighted_squares(const Matrix& weights) const {
  Matrix result(columns(), weights.cols());
  if (weights.cols() > 2 && !subtracts_centres() && kernels::takes_blocks(stored_rows())) {
    result.topRows(features()) = squares_by_algebra(weights);
  } else {
    Vector shift = Vector::Zero(matrix().columns());
    shift(store_.columns()) = centres_;
    for (Index k = 0; k < weights.cols(); ++k) {
      Vector sums = Vector::Zero(shift.size());
      Vector squares = sums;
      kernels::add_moments(store_.rows(shift.data()), weights.col(k).data(), sums.data(),
                           squares.data());
      result.col(k).head(features()) = squares(store_.columns());
    }
  }
  result.topRows(features()).array().colwise() /= scales_.array().square();
  result.bottomRows(fixed_terms()) = fixed_.cwiseAbs2().transpose().lazyProduct(weights);
  comm().sum(entries(result));
  return result;
}

void Design::add_pass(Precision precision, const Matrix& v, const kernels::RowRule& rule,
                      Loss& loss) const {
  add_unstored_part(fixed_, centres_by_algebra_.cwiseQuotient(scales_), v, loss.margins);
  const Matrix sums_before = unstored_sums(fixed_, loss.residuals);
  const Matrix stored = to_stored(v);
  Matrix products = Matrix::Zero(stored.rows(), stored.cols());
  const kernels::FusedPass pass{
      rule, v.cols(), stored.data(), loss.margins.data(), loss.residuals.data(), products.data()};
  const double value = (precision == Precision::single ? kernels::fused_step : kernels::fused_pass)(
      stored_rows(), pass);

  Vector message(v.size() + 1);
  Eigen::Map<Matrix> change(message.data(), v.rows(), v.cols());
  change = from_stored(products, unstored_sums(fixed_, loss.residuals) - sums_before);
  message[v.size()] = value;
  comm().sum(entries(message));
  loss.value = message[v.size()];
  loss.gradient += change;
}

template <class T>
void Design::copy_block(Range rows, Range columns, T* out, Factors factors) const {
  const Index first = std::min(columns.begin, features());
  const Index count = std::min(columns.end, features()) - first;
  Array scales = Array::Ones(columns.size());
  if (factors.columns != nullptr) scales = factors.columns->segment(columns.begin, columns.size());
  scales.head(count) /= scales_.segment(first, count).array();
  const double* const row_factors =
      factors.rows != nullptr ? factors.rows->data() + rows.begin : nullptr;
  kernels::copy_scaled(
      matrix().view(std::span(store_.samples().rows).subspan(rows.begin, rows.size())),
      {std::span(store_.columns()).subspan(first, count), centres_.data() + first, scales.data(),
       row_factors},
      out, columns.size());
  for (Index j = count; j < columns.size(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) {
      out[i * columns.size() + j] =
          static_cast<T>(fixed_(rows.begin + i, columns.begin + j - features()) * scales[j] *
                         (row_factors != nullptr ? row_factors[i] : 1));
    }
  }
}

template void Design::copy_block(Range, Range, float*, Factors) const;
template void Design::copy_block(Range, Range, double*, Factors) const;

}  // namespace cosift
