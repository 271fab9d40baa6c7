#include "engine/evaluate/matching.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "engine/base/index.h"

namespace cosift {

// Rows join one at a time, each along the shortest augmenting path under the current potentials.
double best_matching(const Contingency& table) {
  const Index size = std::ssize(table);
  const Index entrance = size;  // A spare column that holds the row being placed.
  constexpr Index nobody = -1;
  std::vector<double> row_potential(size);
  std::vector<double> column_potential(size + 1);
  Indices row_in(size + 1, nobody);
  for (Index newcomer = 0; newcomer < size; ++newcomer) {
    std::vector<double> slack(size + 1, INFINITY);
    std::vector<bool> reached(size + 1);
    Indices came_from(size + 1, entrance);
    Index column = entrance;
    row_in[entrance] = newcomer;
    while (row_in[column] != nobody) {
      reached[column] = true;
      const Index row = row_in[column];
      Index nearest = entrance;
      for (Index c = 0; c < size; ++c) {
        if (reached[c]) continue;
        const double cost = -table[row][c] - row_potential[row] - column_potential[c];
        if (cost < slack[c]) std::tie(slack[c], came_from[c]) = std::pair(cost, column);
        if (slack[c] < slack[nearest]) nearest = c;
      }
      const double step = slack[nearest];
      for (Index c = 0; c <= size; ++c) {
        if (reached[c]) row_potential[row_in[c]] += step;
        (reached[c] ? column_potential[c] : slack[c]) -= step;
      }
      column = nearest;
    }
    for (; column != entrance; column = came_from[column])
      row_in[column] = row_in[came_from[column]];
  }
  double total = 0;
  for (Index c = 0; c < size; ++c) total += table[row_in[c]][c];
  return total;
}

double normalised_mutual_information(const Contingency& table) {
  std::vector<double> rows(table.size());
  std::vector<double> columns(table.size());
  std::vector<double> cells;
  for (std::size_t r = 0; r < table.size(); ++r) {
    for (std::size_t c = 0; c < table.size(); ++c) {
      rows[r] += table[r][c];
      columns[c] += table[r][c];
      cells.push_back(table[r][c]);
    }
  }
  const double total = std::reduce(rows.begin(), rows.end());
  const auto entropy = [&](const std::vector<double>& counts) {
    double sum = 0;
    for (const double count : counts)
      sum -= count > 0 ? count / total * std::log(count / total) : 0;
    return sum;
  };
  const double apart = entropy(rows) + entropy(columns);
  return apart > 0 ? std::clamp(2 * (apart - entropy(cells)) / apart, 0.0, 1.0) : 0;
}

}  // namespace cosift
