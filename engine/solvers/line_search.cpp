#include "engine/solvers/line_search.h"

#include <algorithm>
#include <cmath>

namespace cosift {
namespace {

// The usual constants for quasi-Newton steps: nearly any decrease will do.
constexpr double least_decrease = 1e-4;
constexpr double least_flattening = 0.9;
// Near the optimum the value is flat to rounding, so a rise this small is left to the slope.
constexpr double value_rounding = 1e-11;
constexpr int most_probes = 40;

}  // namespace

std::optional<double> wolfe_search(LinePoint start, const std::function<LinePoint(double)>& probe) {
  if (!(start.slope < 0)) return std::nullopt;
  double low = 0;
  double low_slope = start.slope;
  double high = INFINITY;
  double high_slope = NAN;
  double step = 1;
  for (int probes = 0; probes < most_probes; ++probes) {
    const LinePoint point = probe(step);
    const bool decreased = point.value <= start.value + least_decrease * step * start.slope +
                                              value_rounding * std::abs(start.value);
    if (decreased && std::abs(point.slope) <= -least_flattening * start.slope) return step;

    if (decreased && point.slope < 0) {
      low = step;
      low_slope = point.slope;
    } else {
      high = step;
      high_slope = point.slope;
    }
    if (std::isinf(high)) {
      step *= 4;
    } else {
      // Where the slope would cross zero if it were linear, kept away from both ends.
      const double crossing = high_slope > 0 ? low_slope / (low_slope - high_slope) : 0.5;
      step = low + std::clamp(crossing, 0.01, 0.9) * (high - low);
    }
  }
  return std::nullopt;
}

}  // namespace cosift
