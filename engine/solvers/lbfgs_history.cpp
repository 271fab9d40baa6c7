#include "engine/solvers/lbfgs_history.h"

#include <algorithm>
#include <span>
#include <utility>

namespace cosift {
namespace {

// One reduction gives the dot products of a vector with the first `count` steps and changes.
Matrix reduced_dots(const Communicator& comm, const Matrix& steps, const Matrix& changes,
                    Index count, const Eigen::Ref<const Vector>& slice) {
  Matrix dots = Matrix::Zero(count, 2);
  // BLAS complains of a matrix without rows.
  if (slice.size() > 0)
    dots << steps.leftCols(count).transpose() * slice, changes.leftCols(count).transpose() * slice;
  comm.sum(entries(dots));
  return dots;
}

}  // namespace

LbfgsHistory::LbfgsHistory(Communicator comm, Index dimension, Index capacity)
    : comm_(std::move(comm)),
      slice_(comm_.share_of(dimension)),
      capacity_(capacity),
      steps_(slice_.size(), capacity),
      changes_(slice_.size(), capacity),
      step_dot_change_(capacity, capacity),
      change_dot_change_(capacity, capacity) {}

void LbfgsHistory::add(const Vector& step, const Vector& gradient_change) {
  if (pairs() < capacity_) {
    slots_.push_back(pairs());
  } else {
    std::ranges::rotate(slots_, slots_.begin() + 1);
  }
  const Index newest = slots_.back();
  steps_.col(newest) = step.segment(slice_.begin, slice_.size());
  changes_.col(newest) = gradient_change.segment(slice_.begin, slice_.size());
  const Matrix dots = reduced_dots(comm_, steps_, changes_, pairs(), changes_.col(newest));
  step_dot_change_.col(newest).head(pairs()) = dots.col(0);
  change_dot_change_.col(newest).head(pairs()) = dots.col(1);
  change_dot_change_.row(newest).head(pairs()) = dots.col(1);
}

double LbfgsHistory::initial_scale() const {
  if (slots_.empty()) return 1;
  const Index newest = slots_.back();
  return step_dot_change_(newest, newest) / change_dot_change_(newest, newest);
}

// Takes S'v and Y'v, and leaves the a and c for which the product is θv + Sa + Yc.
void LbfgsHistory::two_loop(Vector& along_steps, Vector& along_changes) const {
  const double theta = initial_scale();
  Vector alpha = Vector::Zero(pairs());
  for (Index age = pairs() - 1; age >= 0; --age) {
    const Index i = slots_[age];
    double dot = along_steps[i];
    for (const Index newer : std::span(slots_).subspan(age + 1)) {
      dot -= alpha[newer] * step_dot_change_(i, newer);
    }
    alpha[i] = dot / step_dot_change_(i, i);
  }
  for (Index age = 0; age < pairs(); ++age) {
    const Index i = slots_[age];
    double dot = theta * (along_changes[i] - change_dot_change_.col(i).head(pairs()).dot(alpha));
    for (const Index older : std::span(slots_).first(age)) {
      dot += along_steps[older] * step_dot_change_(older, i);
    }
    along_steps[i] = alpha[i] - dot / step_dot_change_(i, i);
  }
  along_changes = -theta * alpha;
}

Vector LbfgsHistory::times(const Vector& v) const {
  const auto slice = v.segment(slice_.begin, slice_.size());
  const Matrix dots = reduced_dots(comm_, steps_, changes_, pairs(), slice);
  Vector along_steps = dots.col(0);
  Vector along_changes = dots.col(1);
  two_loop(along_steps, along_changes);
  Vector product = initial_scale() * slice;
  if (slice.size() > 0) {
    product.noalias() += steps_.leftCols(pairs()) * along_steps;
    product.noalias() += changes_.leftCols(pairs()) * along_changes;
  }
  if (comm_.size() == 1) return product;
  return to_vector(comm_.all_gather(entries(product)));
}

// The compact form of Byrd, Nocedal and Schnabel. With R the upper triangle of S'Y, D its diagonal
// and U = S·R⁻ᵀ, the estimate is θI + U(D + θY'Y)U' − θ(UY' + YU').
Vector LbfgsHistory::diagonal() const {
  const double theta = initial_scale();
  Vector slice = Vector::Constant(slice_.size(), theta);
  if (pairs() > 0 && slice_.size() > 0) {
    const Matrix r = step_dot_change_(slots_, slots_);
    const Matrix y = changes_(Eigen::indexing::all, slots_);
    Matrix u_transposed = steps_(Eigen::indexing::all, slots_).transpose();
    r.triangularView<Eigen::Upper>().solveInPlace(u_transposed);
    const Matrix u = u_transposed.transpose();
    Matrix middle = theta * change_dot_change_(slots_, slots_);
    middle.diagonal() += r.diagonal();
    const Matrix u_middle = u * middle;
    slice += u.cwiseProduct(u_middle - 2 * theta * y).rowwise().sum();
  }
  return to_vector(comm_.all_gather(entries(slice)));
}

}  // namespace cosift
