#include "io/cohort/transform.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cosift {

double target_total_for(std::vector<double> totals) {
  std::ranges::sort(totals);
  const std::size_t count = totals.size();
  const double median = count == 0 ? 0 : (totals[(count - 1) / 2] + totals[count / 2]) / 2;
  double target = 1;
  while (target < std::min(median, million)) target *= 10;
  return target;
}

std::string scaled_unit(double target_total) {
  if (target_total == million) return "counts per million";
  return target_total < 1000 ? fmt::format("counts per {:.0f}", target_total)
                             : fmt::format("counts per {:.0f},000", target_total / 1000);
}

std::string formula_of(Transform transform, double target_total) {
  return fmt::format("log2({} + 1)", scales_samples(transform) ? scaled_unit(target_total) : "x");
}

void take_logarithms(const RowMatrix& matrix, Index row, double scale) {
  // Nearly all of a cell's counts are small, so their logarithms are looked up.
  constexpr int tabulated = 32;
  matrix.with_row(row, [&]<class T>(std::span<T> values) {
    const auto logarithm = [&](double value) {
      return static_cast<T>(std::log2(1 + scale * value));
    };
    std::array<T, tabulated> table{};
    for (int count = 1; count < tabulated; ++count) table[count] = logarithm(count);
    for (T& value : values) {
      const int count = static_cast<int>(std::min(T{tabulated - 1}, value));
      value = static_cast<T>(count) == value ? table[count] : logarithm(value);
    }
  });
}

}  // namespace cosift
