#include "engine/study/matched_shuffle.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace cosift {
namespace {

// Samples or groups in order of what is expected of them, cut into blocks within each site.
std::vector<Indices> alike_blocks(const Outcome& outcome, const PredictionTable& expected) {
  // A shuffle keeps one part in this many of the genes' signal. Larger blocks are less alike.
  constexpr Index least_units = 8;
  const std::vector<Indices> units = members_of(
      outcome.groups.empty() ? converted<int>(sequence(outcome.size())) : outcome.groups);
  PredictionTable means{expected.classes, std::vector<double>(units.size() * expected.classes)};
  std::vector<std::pair<int, double>> keys;
  for (Index u = 0; u < std::ssize(units); ++u) {
    for (const Index i : units[u]) {
      for (int c = 0; c < expected.classes; ++c)
        means.of(u)[c] += expected.of(i)[c] / real(units[u].size());
    }
    const int likeliest = expected.classes > 2 ? means.best(u) : 0;
    const int site = outcome.sites().empty() ? 0 : outcome.sites()[units[u][0]];
    keys.emplace_back(site * expected.classes + likeliest, means.of(u)[likeliest]);
  }
  Indices order = sequence(std::ssize(units));
  std::ranges::sort(order, {}, [&](Index u) { return keys[u]; });
  const auto [lowest, highest] = std::ranges::minmax(means.values);
  std::vector<Indices> blocks(1);
  Index held = 0;
  for (Index k = 0; k < std::ssize(order); ++k, ++held) {
    const auto [likeliest, value] = keys[order[k]];
    const auto [last_likeliest, last_value] = keys[order[std::max<Index>(k - 1, 0)]];
    // Ties stay together, or the order of the file would choose their blocks.
    if (likeliest != last_likeliest ||
        (held >= least_units && value - last_value > 1e-9 * (highest - lowest))) {
      blocks.emplace_back();
      held = 0;
    }
    blocks.back().insert(blocks.back().end(), units[order[k]].begin(), units[order[k]].end());
  }
  return blocks;
}

}  // namespace

Outcome shuffled_among_alike(const Outcome& outcome, const PredictionTable& expected,
                             std::uint64_t seed, Index number) {
  const std::vector<Indices> blocks = alike_blocks(outcome, expected);
  Outcome moved = outcome;
  for (Index b = 0; b < std::ssize(blocks); ++b) {
    const Indices samples = sorted(blocks[b]);
    const Outcome block = outcome.subset(samples).shuffled(seed, number * outcome.size() + b);
    const auto put = [&](auto& all, const auto& some) {
      for (std::size_t k = 0; k < some.size(); ++k) all[samples[k]] = some[k];
    };
    put(moved.labels, block.labels);
    put(moved.times, block.times);
    put(moved.events, block.events);
    put(moved.responses, block.responses);
  }
  return moved;
}

}  // namespace cosift
