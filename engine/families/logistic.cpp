#include "engine/families/logistic.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/families/logistic.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, and in this order.
#include <hwy/highway.h>
//
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The next tile of a pass waits for these terms, so one at a time is too slow. They are written so
// that nothing cancels at large margins.
double logistic_terms(const Logistic& outcome, const kernels::Batch& batch) {
  const hn::CappedTag<double, kernels::batch_rows> d;
  const hn::RebindToSigned<decltype(d)> whole;
  const auto one = hn::Set(d, 1);
  auto loss = hn::Zero(d);
  const bool is_solid = batch.stride == 1 && batch.count == kernels::batch_rows;
  batch.residuals[0] = {};
  for (Index r = 0; r < batch.count; r += static_cast<Index>(hn::Lanes(d))) {
    const auto pick = [&](const Vector& per_row) HWY_ATTR {
      if (is_solid) {
        __builtin_prefetch(per_row.data() + batch.first + 2 * kernels::batch_rows);
        return hn::LoadU(d, per_row.data() + batch.first + r);
      }
      const auto lanes = hn::Iota(d, real(r));
      const auto is_row = hn::Lt(lanes, hn::Set(d, real(batch.count)));
      const auto positions = hn::ConvertTo(
          whole, hn::MulAdd(hn::IfThenElseZero(is_row, lanes), hn::Set(d, real(batch.stride)),
                            hn::Set(d, real(batch.first))));
      return hn::IfThenElseZero(is_row, hn::GatherIndex(d, per_row.data(), positions));
    };
    const auto sign = hn::NegMulAdd(hn::Set(d, 2), pick(outcome.labels), one);
    const auto weight = pick(outcome.weights);
    auto margin = hn::LoadU(d, &batch.margins[0][r]);
    if (outcome.offsets.size() > 0) margin = hn::Add(margin, pick(outcome.offsets));
    const auto wrongness = hn::Mul(sign, margin);
    // Highway's Exp is wrong outside its range.
    const auto small = hn::Exp(d, hn::Max(hn::Neg(hn::Abs(wrongness)), hn::Set(d, -760)));
    const auto is_right = hn::Lt(wrongness, hn::Zero(d));
    loss = hn::MulAdd(weight, hn::Add(hn::IfThenZeroElse(is_right, wrongness), hn::Log1p(d, small)),
                      loss);
    hn::StoreU(hn::Div(hn::Mul(hn::Mul(weight, sign), hn::IfThenElse(is_right, small, one)),
                       hn::Add(one, small)),
               d, &batch.residuals[0][r]);
  }
  return hn::GetLane(hn::SumOfLanes(d, loss));
}

}  // namespace
}  // namespace cosift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift {

HWY_EXPORT(logistic_terms);

double Logistic::terms(const kernels::Batch& batch) const {
  return HWY_DYNAMIC_DISPATCH(logistic_terms)(*this, batch);
}

Vector Logistic::null_margins(const Communicator& comm) const {
  std::array<double, 2> totals{};
  for (Index i = 0; i < samples(); ++i) totals[labels[i] > 0 ? 1 : 0] += weights[i];
  comm.sum(totals);
  for (double& total : totals) total = total > 0 ? total : absent_class_weight;
  return Vector::Constant(1, std::log(totals[1] / totals[0]));
}

// μ(1 − μ), from |μ − y|.
Matrix Logistic::curvatures(const Loss& loss) const {
  const Array size = loss.residuals.cwiseAbs();
  return (size * (1 - size / weights.array().max(1e-300))).max(0);
}

}  // namespace cosift
#endif
