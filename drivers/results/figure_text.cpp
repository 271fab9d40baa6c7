#include "drivers/results/figure_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cosift {
namespace {

constexpr int most_decimals = 6;

std::string with_decimals(double value, int decimals) {
  return fmt::format("{:.{}f}", value, decimals);
}

// Whether two values that differ by more than rounding would be shown alike.
bool look_alike(double a, double b, int decimals) {
  return std::abs(a - b) > 1e-9 &&
         with_decimals(std::abs(a), decimals) == with_decimals(std::abs(b), decimals) && a * b >= 0;
}

}  // namespace

std::string figure_text(double value) {
  if (std::abs(value) >= 100 && std::abs(value) < 1e9) return with_decimals(value, 0);
  std::string text = fmt::format("{:.3g}", value);
  if (text != "1" || value == 1) return text;
  const int decimals = static_cast<int>(std::ceil(-std::log10(std::abs(1 - value))));
  if (decimals <= most_decimals) return with_decimals(value, decimals);
  return value < 1 ? ">0.999999" : "1.000000";
}

IntervalText IntervalText::of(const Interval& interval) {
  const auto [estimate, low, high] = interval;
  if (std::isnan(estimate)) return {};
  if (!interval.has_bounds()) return {figure_text(estimate), ""};
  const double size = std::max({std::abs(estimate), std::abs(low), std::abs(high)});
  if (size >= 1e6 || (size > 0 && size < 1e-4))
    return {figure_text(estimate), fmt::format("{} to {}", figure_text(low), figure_text(high))};
  int decimals = size >= 100 ? 0 : size >= 10 ? 1 : 2;
  while (size > 0 && size * std::pow(10, decimals) < 10) ++decimals;
  const auto misleads = [&] {
    const auto [middle, least, most] = interval;
    return look_alike(middle, least, decimals) || look_alike(middle, most, decimals) ||
           std::ranges::any_of(std::array{middle, least, most}, [&](double value) {
             return look_alike(value, 0, decimals) || look_alike(value, 1, decimals);
           });
  };
  while (decimals < most_decimals && misleads()) ++decimals;
  return {with_decimals(estimate, decimals),
          fmt::format("{} to {}", with_decimals(low, decimals), with_decimals(high, decimals))};
}

std::string IntervalText::text(const std::string& name) const {
  return range.empty() ? estimate : fmt::format("{} ({}{})", estimate, name, range);
}

}  // namespace cosift
