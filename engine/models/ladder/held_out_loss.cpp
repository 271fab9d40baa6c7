#include "engine/models/ladder/held_out_loss.h"

#include <algorithm>
#include <array>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "engine/models/standardisation.h"

namespace cosift {

HeldOutLoss::HeldOutLoss(const TrainingSet& held_out, Matrix null_margins)
    : comm_(held_out.samples.comm),
      family_(joint_family(held_out)),
      samples_(real(comm_.sum(held_out.samples.local_count()))),
      effective_samples_(samples_ * samples_ /
                         std::max(comm_.sum(family_.weights().squaredNorm()), samples_)),
      null_margins_(std::move(null_margins)),
      smoothing_(Matrix::Zero(null_margins_.rows(), null_margins_.cols())) {
  if (held_out.outcome.kind != OutcomeKind::classes) return;
  // The targets become y + (2/n)(share − y), and share − y is the residual of the shares alone.
  Matrix shares = family_.null_margins().transpose().replicate(smoothing_.rows(), 1);
  if (!held_out.offsets().empty()) shares -= to_vector(held_out.offsets());
  smoothing_ = -2 / effective_samples_ * family_.at(shares).residuals;
}

LinePoint HeldOutLoss::along(double slope, const Matrix& margins) const {
  const Loss loss = family_.at(null_margins_ + slope * margins);
  std::array sums{smoothing_.cwiseProduct(loss.margins).sum(),
                  (loss.residuals + smoothing_).cwiseProduct(margins).sum()};
  comm_.sum(sums);
  return {loss.value + sums[0], sums[1]};
}

double HeldOutLoss::at(double slope, const Matrix& margins) const {
  const double loss = along(slope, margins).value;
  if (!family_.traits().has_noise_scale) return loss * (effective_samples_ / samples_);
  return effective_samples_ / 2 *
         std::log(std::max(2 * loss / samples_, std::numeric_limits<double>::min()));
}

// The loss is convex, or rises with something that is, so its derivative crosses zero once at most.
double HeldOutLoss::best_slope(const Matrix& margins, double most) const {
  constexpr unsigned bits = 36;
  const double count = samples_ * real(margins.cols());
  const double mean = comm_.sum(margins.sum()) / count;
  const double steepest =
      most / std::sqrt(comm_.sum((margins.array() - mean).square().sum()) / count);
  if (!std::isfinite(steepest)) return 0;
  const auto derivative = [&](double slope) { return along(slope, margins).slope; };
  const double at_zero = derivative(0);
  if (!(at_zero < 0)) return 0;
  const double at_steepest = derivative(steepest);
  if (!(at_steepest > 0)) return steepest;
  std::uintmax_t most_probes = 100;
  const auto [low, high] = boost::math::tools::toms748_solve(
      derivative, 0.0, steepest, at_zero, at_steepest,
      boost::math::tools::eps_tolerance<double>(bits), most_probes);
  return (low + high) / 2;
}

}  // namespace cosift
