#pragma once

#include <functional>
#include <optional>

namespace cosift {

/// A function's value and derivative at one point of a line.
struct LinePoint {
  double value;
  double slope;
};

/// Finds a step that meets the strong Wolfe conditions on a convex function, trying 1 first. The
/// step returned is the last one probed. Returns nothing if rounding leaves no such step.
std::optional<double> wolfe_search(LinePoint start, const std::function<LinePoint(double)>& probe);

}  // namespace cosift
