#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

namespace cosift {

/// A function's value and derivative at one point of a line.
struct LinePoint {
  double value;
  double slope;
};

/// The search for a step that meets the strong Wolfe conditions on a convex function.
class WolfeSearch {
 public:
  /// It fails if rounding leaves no such step.
  enum class Verdict : std::uint8_t { found, goes_on, failed };

  /// The slope must be negative.
  explicit WolfeSearch(LinePoint start) : start_(start), low_slope_(start.slope) {}

  /// Where the function is wanted next, 1 at first; or the step that was found.
  double step() const { return step_; }
  Verdict take(LinePoint at_step);

 private:
  LinePoint start_;
  double low_ = 0;
  double low_slope_;
  double high_ = INFINITY;
  double high_slope_ = NAN;
  double step_ = 1;
  int probes_ = 0;
};

/// A whole search. The step returned is the last one probed.
std::optional<double> wolfe_search(LinePoint start, const std::function<LinePoint(double)>& probe);

}  // namespace cosift
