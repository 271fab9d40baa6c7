#include "engine/base/ranking.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <functional>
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

// Only scores near the cut can be tied with it, and so only those are sorted.
Indices best_of(std::span<const double> scores, Index count) {
  constexpr double near = 1e-6;
  if (count == 0 || count >= std::ssize(scores))
    return sequence(std::min(count, std::ssize(scores)));
  std::vector<double> values(scores.begin(), scores.end());
  std::ranges::nth_element(values, values.begin() + count, std::greater());
  const double low = values[count] - near * std::abs(values[count]);
  const double high = values[count] + near * std::abs(values[count]);
  Indices best = where(std::ssize(scores), [&](Index j) { return scores[j] > high; });
  const Indices close =
      where(std::ssize(scores), [&](Index j) { return scores[j] >= low && scores[j] <= high; });
  values.clear();
  for (const Index j : close) values.push_back(scores[j]);
  const Index clear = std::ssize(best);
  for (const Index k : sorted(first_of(best_first(values), count - clear)))
    best.push_back(close[k]);
  std::ranges::inplace_merge(best, best.begin() + clear);
  return best;
}

}  // namespace cosift
