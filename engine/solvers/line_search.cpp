#include "engine/solvers/line_search.h"

#include <algorithm>

namespace cosift {
namespace {

// The usual constants for quasi-Newton steps: nearly any decrease will do.
constexpr double least_decrease = 1e-4;
constexpr double least_flattening = 0.9;
// Near the optimum the value is flat to rounding, so a rise this small is left to the slope.
constexpr double value_rounding = 1e-11;
constexpr int most_probes = 40;

}  // namespace

WolfeSearch::Verdict WolfeSearch::take(LinePoint at_step) {
  const bool decreased = at_step.value <= start_.value + least_decrease * step_ * start_.slope +
                                              value_rounding * std::abs(start_.value);
  if (decreased && std::abs(at_step.slope) <= -least_flattening * start_.slope)
    return Verdict::found;

  const bool falls_on = decreased && at_step.slope < 0;
  (falls_on ? low_ : high_) = step_;
  (falls_on ? low_slope_ : high_slope_) = at_step.slope;
  // Where the slope would cross zero if it were linear, kept away from both ends.
  const double crossing = high_slope_ > 0 ? low_slope_ / (low_slope_ - high_slope_) : 0.5;
  step_ = std::isinf(high_) ? 4 * step_ : low_ + std::clamp(crossing, 0.01, 0.9) * (high_ - low_);
  return ++probes_ < most_probes ? Verdict::goes_on : Verdict::failed;
}

std::optional<double> wolfe_search(LinePoint start, const std::function<LinePoint(double)>& probe) {
  if (!(start.slope < 0)) return std::nullopt;
  WolfeSearch search(start);
  auto verdict = WolfeSearch::Verdict::goes_on;
  while (verdict == WolfeSearch::Verdict::goes_on) verdict = search.take(probe(search.step()));
  return verdict == WolfeSearch::Verdict::found ? std::optional(search.step()) : std::nullopt;
}

}  // namespace cosift
