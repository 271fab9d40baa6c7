#pragma once

#include <vector>

namespace cosift {

/// Counts by cluster, then class.
using Contingency = std::vector<std::vector<double>>;

/// The largest total of a square table with one cell from each row and column, by the Hungarian
/// algorithm.
double best_matching(const Contingency& table);

/// Mutual information over the mean of the two entropies; zero if both are.
double normalised_mutual_information(const Contingency& table);

}  // namespace cosift
