#include "engine/families/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/families/softmax.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, and in this order.
#include <hwy/highway.h>
//
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The other classes are summed apart from the sample's own, so that nothing cancels where μ is
// near 1.
double softmax_terms(const Softmax& outcome, const kernels::Batch& batch) {
  const hn::CappedTag<double, kernels::batch_rows> d;
  const kernels::Lanes weights = batch.pick(outcome.weights.data());
  kernels::Lanes labels{};
  for (Index r = 0; r < batch.count; ++r)
    labels[r] = outcome.labels[batch.first + r * batch.stride];
  auto loss = hn::Zero(d);
  for (std::size_t r = 0; r < kernels::batch_rows; r += hn::Lanes(d)) {
    const auto label = hn::LoadU(d, &labels[r]);
    auto largest = hn::LoadU(d, &batch.margins[0][r]);
    for (const kernels::Lanes& margins : batch.margins)
      largest = hn::Max(largest, hn::LoadU(d, &margins[r]));
    auto shortfall = hn::Zero(d);
    auto own = hn::Zero(d);
    auto others = hn::Zero(d);
    for (Index k = 0; k < outcome.classes; ++k) {
      const auto is_own = hn::Eq(label, hn::Set(d, real(k)));
      const auto margin = hn::Sub(hn::LoadU(d, &batch.margins[k][r]), largest);
      // Highway's Exp is wrong outside its range.
      const auto odds = hn::Exp(d, hn::Max(margin, hn::Set(d, -760)));
      shortfall = hn::IfThenElse(is_own, hn::Neg(margin), shortfall);
      own = hn::IfThenElse(is_own, odds, own);
      others = hn::Add(others, hn::IfThenZeroElse(is_own, odds));
      hn::StoreU(odds, d, &batch.residuals[k][r]);
    }
    const auto weight = hn::LoadU(d, &weights[r]);
    const auto factor = hn::Div(weight, hn::Add(own, others));
    for (Index k = 0; k < outcome.classes; ++k) {
      const auto odds = hn::IfThenElse(hn::Eq(label, hn::Set(d, real(k))), hn::Neg(others),
                                       hn::LoadU(d, &batch.residuals[k][r]));
      hn::StoreU(hn::Mul(odds, factor), d, &batch.residuals[k][r]);
    }
    const auto excess = hn::Max(hn::Add(hn::Sub(own, hn::Set(d, 1)), others), hn::Zero(d));
    loss = hn::MulAdd(weight, hn::Add(shortfall, hn::Log1p(d, excess)), loss);
  }
  return hn::GetLane(hn::SumOfLanes(d, loss));
}

}  // namespace
}  // namespace cosift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift {

Vector Softmax::null_margins(const Communicator& comm) const {
  Array totals = Array::Zero(classes);
  for (Index i = 0; i < samples(); ++i) totals[labels[i]] += weights[i];
  comm.sum(entries(totals));
  totals = (totals > 0).select(totals, absent_class_weight);
  return (totals / totals.sum()).log();
}

HWY_EXPORT(softmax_terms);

double Softmax::terms(const kernels::Batch& batch) const {
  return HWY_DYNAMIC_DISPATCH(softmax_terms)(*this, batch);
}

// μ(1 − μ), from |μ − y|.
Matrix Softmax::curvatures(const Loss& loss) const {
  const Eigen::ArrayXXd size = loss.residuals.cwiseAbs();
  return (size * (1 - size.colwise() / weights.array().max(1e-300))).max(0);
}

// diag(μ) − μμ' for each sample.
MarginHessian Softmax::hessian(const Loss& loss) const {
  Eigen::ArrayXXd weighted = loss.residuals;
  for (Index i = 0; i < samples(); ++i) weighted(i, labels[i]) += weights[i];
  return [weighted, totals = Array(weights.array().max(1e-300))](const Matrix& change) -> Matrix {
    const Array mean = (weighted * change.array()).rowwise().sum() / totals;
    return weighted * (change.array().colwise() - mean);
  };
}

// Each sample's weight times the variance of its changes under μ. The residuals are w·μ but in the
// sample's own class, so the changes are taken from that class's.
double Softmax::curvature_along(const Loss& loss, const Matrix& change) const {
  Array own(samples());
  for (Index i = 0; i < samples(); ++i) own[i] = change(i, labels[i]);
  Array sums = Array::Zero(samples());
  double squares = 0;
  for (Index k = 0; k < classes; ++k) {
    const auto excess = change.col(k).array() - own;
    sums += loss.residuals.col(k).array() * excess;
    squares += (loss.residuals.col(k).array() * excess.square()).sum();
  }
  return squares - (sums.square() / weights.array().max(1e-300)).sum();
}

}  // namespace cosift
#endif
