#include "engine/models/ladder/panels.h"

#include <algorithm>

#include "engine/models/ladder/imitation.h"

namespace cosift {
namespace {

constexpr Index least_shortlist = 500;
constexpr Index shortlist_factor = 5;
// The cost of choosing grows with the cube of their number, so later genes follow the descent.
constexpr Index most_chosen = 1000;

// Collective. Each descent's `top` genes, in the order chosen.
std::vector<Indices> orders_of(Descents& descents, const Solves& solves,
                               const std::vector<double>& factors, Index top,
                               const Indices& included, StopToken stop) {
  const Index count = std::max(std::min(top, most_chosen), std::ssize(included));
  const Index wanted = std::max(least_shortlist, shortlist_factor * count);
  auto listed = solves.begin();
  while (listed + 1 != solves.end() && std::ssize(listed[1][0].genes) >= wanted) ++listed;
  std::vector<Indices> shortlists;
  for (Index d = 0; d < descents.count(); ++d) {
    const Index size = std::ssize((*listed)[d].genes);
    Indices others = strongest(solves, d, size);
    std::erase_if(others, [&](Index j) { return std::ranges::binary_search(included, j); });
    shortlists.push_back(sorted(first_of(concatenated(included, others), size)));
  }
  std::vector<Candidate> wholes;
  for (Index d = 0; d < descents.count(); ++d) wholes.push_back(combined(solves, d, factors));
  descents.adopt(wholes);
  descents.move_to(shortlists);
  std::vector<Indices> orders;
  for (Index d = 0; d < descents.count(); ++d) {
    Indices order = pick(shortlists[d],
                         imitating_genes(descents.matrix(), descents.fixed_terms(), descents.fit(d),
                                         count, positions_in(shortlists[d], included), stop));
    const Indices chosen = sorted(order);
    for (const Index j : strongest(solves, d, top)) {
      if (std::ssize(order) < top && !std::ranges::binary_search(chosen, j)) order.push_back(j);
    }
    orders.push_back(descents.matrix().comm().from_root(order));
  }
  return orders;
}

}  // namespace

Panels Panels::of(Descents& descents, const HeldOutFolds& held_out, const Solves& solves,
                  const std::vector<double>& factors, Index top, const Indices& included,
                  StopToken stop) {
  const std::vector<Indices> orders = orders_of(descents, solves, factors, top, included, stop);
  Panels panels{orders.back(), {}, {}};
  // The smallest starts from zero, and each other from the one before.
  descents.restart();
  for (const Index size : concatenated(round_sizes_below(real(top)), {top})) {
    if (size < std::ssize(included)) continue;
    std::vector<Indices> genes = orders;
    for (Indices& first : genes) first = sorted(first_of(first, size));
    descents.move_to(genes);
    descents.solve(panel_level, stop);
    panels.solves.insert(panels.solves.begin(), descents.candidates());
    panels.rungs.insert(panels.rungs.begin(), held_out.score(panel_level));
  }
  const double bar = std::ranges::min(each(panels.rungs, &Rung::loss)) + telling_loss;
  auto largest = panels.rungs.begin();
  while (largest->loss > bar) ++largest;
  largest->weight = 1;
  return panels;
}

}  // namespace cosift
