#include "engine/base/folds.h"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/base/random.h"

namespace cosift {
namespace {

// Shuffle, gather each class together, and deal the samples out like cards.
std::vector<int> deal_samples(std::span<const int> labels, std::span<const int> sites, int folds,
                              Indices order) {
  for (const std::span<const int> codes : {sites, labels}) {
    if (codes.empty()) continue;
    std::map<int, Index> first_sample;
    for (Index i = 0; i < std::ssize(codes); ++i) first_sample.try_emplace(codes[i], i);
    std::ranges::stable_sort(order, {}, [&](Index i) { return first_sample.at(codes[i]); });
  }
  std::vector<int> fold_of(labels.size());
  for (Index turn = 0; turn < std::ssize(order); ++turn) {
    fold_of[order[turn]] = static_cast<int>(turn % folds);
  }
  return fold_of;
}

// Largest first, each group goes to the fold that has least of its classes, then to the smallest.
std::vector<int> deal_groups(std::span<const int> labels, int folds, std::vector<Indices> groups) {
  std::ranges::stable_sort(groups, std::greater(), &Indices::size);
  std::map<int, Index> class_size;
  for (const int label : labels) ++class_size[label];
  std::vector<std::map<int, Index>> held(folds);
  Indices sizes(folds);
  std::vector<int> fold_of(labels.size());
  const auto least_crowded = [&](const Indices& group) {
    return std::ranges::min(sequence(folds), {}, [&](Index fold) {
      double crowding = 0;
      for (const Index i : group)
        crowding += real(held[fold][labels[i]]) / real(class_size[labels[i]]);
      return std::pair(crowding, sizes[fold]);
    });
  };
  for (Index turn = 0; turn < std::ssize(groups); ++turn) {
    const Indices& group = groups[turn];
    // An empty fold always wins, so leaving one group out needs no search.
    const Index best = turn < folds ? turn : least_crowded(group);
    sizes[best] += std::ssize(group);
    for (const Index i : group) {
      fold_of[i] = static_cast<int>(best);
      ++held[best][labels[i]];
    }
  }
  return fold_of;
}

}  // namespace

std::vector<Indices> members_of(std::span<const int> values) {
  std::unordered_map<int, std::size_t> place;
  std::vector<Indices> members;
  for (Index i = 0; i < std::ssize(values); ++i) {
    const auto [entry, is_new] = place.try_emplace(values[i], members.size());
    if (is_new) members.emplace_back();
    members[entry->second].push_back(i);
  }
  return members;
}

std::vector<int> stratified_folds(std::span<const int> labels, int folds, std::uint64_t seed,
                                  Index repeat, std::span<const int> groups,
                                  std::span<const int> sites) {
  const RandomTable random(seed, Stream::folds);
  if (groups.empty())
    return deal_samples(labels, sites, folds, random.permutation(std::ssize(labels), repeat));
  const std::vector<Indices> members = members_of(groups);
  return deal_groups(labels, folds, pick(members, random.permutation(std::ssize(members), repeat)));
}

std::vector<int> shuffled_labels(std::span<const int> labels, std::span<const int> groups,
                                 std::uint64_t seed, Index number) {
  const RandomTable random(seed, Stream::label_shuffles);
  const std::vector<int> original(labels.begin(), labels.end());
  const Indices keys = random.permutation(std::ssize(labels), number);
  if (groups.empty()) return pick(original, keys);

  std::vector<int> shuffled = original;
  const auto by_key = [&](Indices samples) {
    std::ranges::sort(samples, {}, [&](Index i) { return keys[i]; });
    return samples;
  };
  std::vector<Indices> pure;
  Indices firsts;
  for (const Indices& group : members_of(groups)) {
    if (std::ranges::all_of(group, [&](Index i) { return labels[i] == labels[group[0]]; })) {
      pure.push_back(group);
      firsts.push_back(group[0]);
      continue;
    }
    const Indices donors = by_key(group);
    for (std::size_t k = 0; k < group.size(); ++k) shuffled[group[k]] = labels[donors[k]];
  }
  const Indices donors = by_key(firsts);
  for (std::size_t g = 0; g < pure.size(); ++g) {
    for (const Index i : pure[g]) shuffled[i] = labels[donors[g]];
  }
  return shuffled;
}

std::vector<int> traded_among_groups(std::span<const int> labels, std::span<const int> groups,
                                     std::uint64_t seed, Index number) {
  std::vector<Indices> takers = members_of(groups);
  std::vector<Indices> donors =
      pick(takers, RandomTable(seed, Stream::group_trades).permutation(std::ssize(takers), number));
  for (auto* list : {&takers, &donors}) std::ranges::stable_sort(*list, {}, &Indices::size);
  std::vector<int> traded(labels.begin(), labels.end());
  for (std::size_t g = 0; g < takers.size(); ++g) {
    for (std::size_t k = 0; k < takers[g].size(); ++k) traded[takers[g][k]] = labels[donors[g][k]];
  }
  return traded;
}

}  // namespace cosift
