#include "engine/solvers/brent.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace cosift {
namespace {

struct Evaluation {
  double x;
  double value;
};

// From `best` to the vertex of the parabola through three points.
std::optional<double> step_to_vertex(Evaluation best, Evaluation second, Evaluation third) {
  const double r = (best.x - second.x) * (best.value - third.value);
  const double q = (best.x - third.x) * (best.value - second.value);
  if (q == r) return std::nullopt;
  return ((best.x - third.x) * q - (best.x - second.x) * r) / (2 * (r - q));
}

}  // namespace

double brent_minimum(const std::function<double(double)>& function, double low, double high) {
  constexpr double golden = 0.3819660112501051;
  constexpr double precision = 1.4901161193847656e-8;
  const double start = low + golden * (high - low);
  Evaluation best{start, function(start)};
  Evaluation second = best;
  Evaluation third = best;
  double step = 0;
  double earlier_step = 0;
  while (true) {
    const double middle = (low + high) / 2;
    const double least_step = precision * (std::abs(best.x) + 1.0 / 3);
    if (std::abs(best.x - middle) <= 2 * least_step - (high - low) / 2) return best.x;

    const std::optional<double> leap =
        std::abs(earlier_step) > least_step ? step_to_vertex(best, second, third) : std::nullopt;
    if (leap && std::abs(*leap) < std::abs(earlier_step) / 2 && best.x + *leap > low &&
        best.x + *leap < high) {
      earlier_step = std::exchange(step, *leap);
      if (std::min(best.x + step - low, high - best.x - step) < 2 * least_step)
        step = best.x < middle ? least_step : -least_step;
    } else {
      earlier_step = (best.x < middle ? high : low) - best.x;
      step = golden * earlier_step;
    }

    const double x = best.x + std::copysign(std::max(std::abs(step), least_step), step);
    const Evaluation next{x, function(x)};
    if (next.value <= best.value) {
      (x < best.x ? high : low) = best.x;
      third = std::exchange(second, std::exchange(best, next));
      continue;
    }
    (x < best.x ? low : high) = x;
    if (next.value <= second.value || second.x == best.x) {
      third = std::exchange(second, next);
    } else if (next.value <= third.value || third.x == best.x || third.x == second.x) {
      third = next;
    }
  }
}

}  // namespace cosift
