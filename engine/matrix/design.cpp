#include "engine/matrix/design.h"

#include <algorithm>
#include <span>

#include "engine/matrix/moments.h"

namespace cosift {
namespace {

// Centring by algebra loses log10(|centre|/scale) digits. Past two, the kernels subtract instead,
// which costs them a third more arithmetic.
constexpr double largest_algebraic_centre = 100;

// Keeps a step's products far from the ends of single precision's range.
constexpr double widest_single_scale = 1e9;

// Packed copies may take a fifth of the matrix and this much more.
constexpr Index free_packing_bytes = Index{64} << 20;

}  // namespace

Design::Design(Samples samples, Indices features, const Vector& centres, const Vector& scales)
    : samples_(std::move(samples)),
      sample_count_(comm().sum(samples_.local_count())),
      packing_allowance_(samples_.matrix.bytes() / 5 + free_packing_bytes),
      feature_ids_(std::move(features)),
      stored_columns_(feature_ids_),
      centres_(centres(feature_ids_)),
      scales_(scales(feature_ids_)),
      fixed_(samples_.local_count(), 0) {
  pack_if_worthwhile();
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
  kept.stored_columns_ = pick(stored_columns_, positions);
  kept.centres_ = centres_(positions);
  kept.scales_ = scales_(positions);
  kept.pack_if_worthwhile();
  kept.choose_centring();
  return kept;
}

void Design::add_fixed_terms(const Matrix& columns) {
  fixed_.conservativeResize(Eigen::NoChange, fixed_.cols() + columns.cols());
  fixed_.rightCols(columns.cols()) = columns;
}

Design Design::subset(const Indices& positions) const {
  Design part = *this;
  part.samples_ = samples_.subset(positions);
  part.sample_count_ = comm().sum(part.local_samples());
  part.fixed_ = fixed_(positions, Eigen::indexing::all);
  if (sample_weights_.size() > 0) part.sample_weights_ = sample_weights_(positions);
  return part;
}

void Design::pack_if_worthwhile() {
  const RowMatrix& matrix = samples_.matrix;
  if (5 * features() >= 4 * matrix.columns()) return;
  // A small copy pays as soon as it spares gathering columns; a large one must halve the passes.
  const Index allowed =
      2 * features() < matrix.columns() ? packing_allowance_ : free_packing_bytes / 4;
  if (matrix.packed_bytes(samples_.rows, stored_columns_) > allowed) return;
  samples_ = Samples::all_of(comm(), matrix.packed(samples_.rows, stored_columns_));
  stored_columns_ = sequence(features());
  packing_allowance_ = std::max(packing_allowance_ - samples_.matrix.bytes(), free_packing_bytes);
}

void Design::choose_centring() {
  centres_by_algebra_ = centres_;
  kernel_shift_.resize(0);
  if ((centres_.array().abs() > largest_algebraic_centre * scales_.array()).any()) {
    centres_by_algebra_.setZero();
    kernel_shift_.setZero(samples_.matrix.columns());
    kernel_shift_(stored_columns_) = centres_;
  }
}

kernels::Rows Design::stored_rows() const {
  return samples_.matrix.view(samples_.rows,
                              kernel_shift_.size() > 0 ? kernel_shift_.data() : nullptr);
}

// Coefficients for the stored columns; those that are not features get zero.
Matrix Design::to_stored(const Matrix& v) const {
  Matrix stored = Matrix::Zero(samples_.matrix.columns(), v.cols());
  stored(stored_columns_, Eigen::indexing::all) =
      v.topRows(features()).array().colwise() / scales_.array();
  return stored;
}

// What X·V has beside the kernels' product: the fixed terms, and the centring.
Matrix Design::without_stored_part(const Matrix& v) const {
  const Eigen::RowVectorXd centring =
      centres_by_algebra_.cwiseQuotient(scales_).transpose().lazyProduct(v.topRows(features()));
  return fixed_.lazyProduct(v.bottomRows(fixed_terms())).rowwise() - centring;
}

// This rank's part of X'R, from the kernels' product with the stored columns.
Matrix Design::from_stored(const Matrix& products, const Matrix& r) const {
  Matrix result(columns(), r.cols());
  const Eigen::RowVectorXd totals = r.colwise().sum();
  result.topRows(features()) =
      (products(stored_columns_, Eigen::indexing::all) - centres_by_algebra_ * totals)
          .array()
          .colwise() /
      scales_.array();
  result.bottomRows(fixed_terms()) = fixed_.transpose().lazyProduct(r);
  return result;
}

Matrix Design::times(const Matrix& v) const {
  Matrix product(local_samples(), v.cols());
  kernels::multiply(stored_rows(), to_stored(v).data(), v.cols(), product.data());
  product += without_stored_part(v);
  return product;
}

Matrix Design::transpose_times(const Matrix& r) const {
  Matrix products = Matrix::Zero(samples_.matrix.columns(), r.cols());
  kernels::add_transposed(stored_rows(), r.data(), r.cols(), products.data());
  Matrix result = from_stored(products, r);
  comm().sum(entries(result));
  return result;
}

Vector Design::weighted_squares(const Vector& weights) const {
  Vector sums = Vector::Zero(samples_.matrix.columns());
  Vector squares = sums;
  Vector shift = sums;
  shift(stored_columns_) = centres_;
  kernels::add_moments(samples_.matrix.view(samples_.rows, shift.data()), weights.data(),
                       sums.data(), squares.data());
  Vector result(columns());
  result.head(features()) = squares(stored_columns_).array() / scales_.array().square();
  result.tail(fixed_terms()) = fixed_.cwiseAbs2().transpose().lazyProduct(weights);
  comm().sum(entries(result));
  return result;
}

// Adds X·coefficients to the margins, and brings the rest of `loss` into line with them.
void Design::add_pass(Pass pass, const Vector& coefficients, const Vector& labels,
                      LogisticLoss& loss) const {
  loss.margins += without_stored_part(coefficients);
  const Vector residuals_before = loss.residuals;
  const Matrix stored = to_stored(coefficients);
  Matrix products = Matrix::Zero(stored.rows(), 1);
  const double value =
      pass(stored_rows(), {stored.data(), labels.data(),
                           sample_weights_.size() > 0 ? sample_weights_.data() : nullptr,
                           loss.margins.data(), loss.residuals.data(), products.data()});

  Vector message(columns() + 1);
  message.head(columns()) = from_stored(products, loss.residuals - residuals_before);
  message[columns()] = value;
  comm().sum(entries(message));
  loss.value = message[columns()];
  loss.gradient += message.head(columns());
}

LogisticLoss Design::logistic_loss(const Vector& coefficients, const Vector& labels) const {
  LogisticLoss loss{0, Vector::Zero(columns()), Vector::Zero(local_samples()),
                    Vector::Zero(local_samples())};
  add_pass(kernels::logistic_pass, coefficients, labels, loss);
  return loss;
}

void Design::step_loss(LogisticLoss& loss, const Vector& step, const Vector& labels) const {
  add_pass(kernels::logistic_step, step, labels, loss);
}

bool Design::allows_steps() const {
  const RowMatrix& matrix = samples_.matrix;
  const bool suits = !matrix.is_sparse() && !matrix.is_double() && kernel_shift_.size() == 0 &&
                     (scales_.array().max(scales_.array().inverse()) < widest_single_scale).all();
  return comm().sum(Index{suits ? 0 : 1}) == 0;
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
      samples_.matrix.view(std::span(samples_.rows).subspan(rows.begin, rows.size())),
      {std::span(stored_columns_).subspan(first, count), centres_.data() + first, scales.data(),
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

Vector Design::curvatures_from(const Vector& residuals) const {
  const Array size = residuals.cwiseAbs();
  if (sample_weights_.size() == 0) return size * (1 - size);
  return (size * (1 - size / sample_weights_.array().max(1e-300))).max(0);
}

}  // namespace cosift
