#pragma once

#include <string>

#include "engine/evaluate/intervals.h"

namespace cosift {

// Figures as a reader sees them. Only 1 itself is shown as 1.

/// Three significant digits, or a whole number from 100 up. table.js does the same.
std::string figure_text(double value);

/// An estimate and its ends, with as many decimals as tell them apart.
struct IntervalText {
  std::string estimate;
  std::string range;  ///< "0.91 to 0.99"; empty without bounds.

  static IntervalText of(const Interval& interval);

  /// "0.97 (0.91 to 0.99)", with `name` before the range.
  std::string text(const std::string& name = "") const;
};

inline std::string with_bounds(const Interval& interval, const std::string& name = "") {
  return IntervalText::of(interval).text(name);
}

}  // namespace cosift
