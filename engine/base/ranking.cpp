#include "engine/base/ranking.h"

#include <algorithm>
#include <cmath>

namespace cosift {

Indices best_first(std::span<const double> scores) {
  constexpr double rounding = 1e-9;
  Indices order = sequence(std::ssize(scores));
  std::ranges::stable_sort(order, [&](Index a, Index b) { return scores[a] > scores[b]; });
  for (auto first = order.begin(); first != order.end();) {
    const double floor = scores[*first] - rounding * std::abs(scores[*first]);
    const auto last =
        std::find_if(first + 1, order.end(), [&](Index j) { return scores[j] < floor; });
    std::sort(first, last);
    first = last;
  }
  return order;
}

}  // namespace cosift
