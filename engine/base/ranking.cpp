#include "engine/base/ranking.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <utility>

namespace cosift {

Indices best_first(std::span<const double> scores) {
  constexpr double rounding = 1e-9;
  Indices order = sequence(std::ssize(scores));
  // Sorting the scores themselves spares a look-up in each comparison. Ties are ordered below.
  std::vector<std::pair<double, Index>> falling;
  falling.reserve(scores.size());
  for (const Index j : order) falling.emplace_back(scores[j], j);
  boost::sort::pdqsort_branchless(falling.begin(), falling.end(),
                                  [](const auto& a, const auto& b) { return a.first > b.first; });
  order = each(falling, &std::pair<double, Index>::second);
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
