#include "engine/models/ladder/candidate.h"

#include <ranges>
#include <utility>

#include "engine/base/ranking.h"

namespace cosift {

Indices strongest(const Solves& solves, Index descent, Index count) {
  Indices order;
  std::vector<bool> is_placed(solves[0][descent].genes.size());
  for (const std::vector<Candidate>& solve : solves | std::views::reverse) {
    if (std::ssize(order) >= count) break;
    const Indices& genes = solve[descent].genes;
    const Indices left = where(std::ssize(genes), [&](Index j) { return !is_placed[genes[j]]; });
    const Vector strengths = solve[descent].strengths()(left);
    for (const Index j : pick(left, best_first(entries(strengths)))) {
      order.push_back(genes[j]);
      is_placed[genes[j]] = true;
    }
  }
  return first_of(std::move(order), count);
}

Candidate combined(const Solves& solves, Index descent, const std::vector<double>& factors) {
  Indices used;
  for (std::size_t k = 0; k < solves.size() && used.empty(); ++k) {
    if (factors[k] != 0) used = solves[k][descent].genes;
  }
  const std::vector<std::int32_t> places = places_among(used, used.empty() ? 0 : used.back() + 1);
  const Matrix& fixed = solves[0][descent].coefficients.of_fixed;
  Coefficients sum{Matrix::Zero(std::ssize(used), fixed.cols()),
                   Matrix::Zero(fixed.rows(), fixed.cols())};
  for (std::size_t k = 0; k < solves.size(); ++k) {
    if (factors[k] == 0) continue;
    const auto& [genes, coefficients, variances] = solves[k][descent];
    const Indices rows = converted<Index>(pick(places, genes));
    sum.of_genes(rows, Eigen::indexing::all) += factors[k] * coefficients.of_genes;
    sum.of_fixed += factors[k] * coefficients.of_fixed;
  }
  return {std::move(used), std::move(sum)};
}

Indices round_sizes_below(double bound) {
  Indices sizes;
  for (Index decade = 1; real(decade) < bound; decade *= 10) {
    for (const Index size : {decade, 2 * decade, 5 * decade}) {
      if (real(size) < bound) sizes.push_back(size);
    }
  }
  return sizes;
}

}  // namespace cosift
