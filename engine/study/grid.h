#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/models/pipeline.h"

namespace cosift {

/// Values evenly spaced in their logarithm, from one end to the other. A whole number's are
/// rounded.
struct LogRange {
  static constexpr RealRange ends{1e-300, 1e300};
  static constexpr IntegerRange counts{2, 10'000};

  double from;
  double to;
  Index count;
};

/// The values to try for a parameter, or for "top".
struct Axis {
  std::string name;
  std::variant<Names, LogRange> values;  ///< Listed ones as Params::set takes them.
  std::string method = {};               ///< Empty for every method that has the parameter.
};

/// One point of a sweep.
struct Trial {
  Setting setting;
  std::optional<Index> top = {};  ///< If the grid varies it.
  std::string failure = {};       ///< Why it cannot be run, or did not finish.

  Recipe recipe(Recipe base) const;
  /// Its value on an axis, if its method has such a parameter.
  std::optional<ParamValue> value_of(const std::string& axis) const;
  /// "sbl at iterations=5, prune=0.1".
  std::string describe(const Names& axes) const;
};

struct Grid {
  Names axes;
  std::vector<Trial> trials;  ///< Method after method; the last axis varies fastest.
  Names warnings = {};

  /// Of two axes for one parameter of a method, the later holds.
  static Grid of(const std::vector<Setting>& settings, const std::vector<Axis>& axes);
};

}  // namespace cosift
