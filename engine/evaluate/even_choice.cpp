#include "engine/evaluate/even_choice.h"

#include <algorithm>
#include <map>

#include "engine/base/folds.h"
#include "engine/base/random.h"
#include "engine/matrix/partition.h"

namespace cosift {

Indices in_turn(const std::vector<Indices>& groups, Index most) {
  Indices chosen;
  Indices open = sequence(std::ssize(groups));
  for (std::size_t round = 0; !open.empty() && std::ssize(chosen) < most; ++round) {
    std::erase_if(open, [&](Index g) { return groups[g].size() <= round; });
    for (const Index g : open) chosen.push_back(groups[g][round]);
  }
  return first_of(std::move(chosen), most);
}

Indices spread_over(Index count, Index most) {
  Indices positions = sequence(std::min(count, most));
  if (count > most) {
    for (Index& k : positions) k = k * (count - 1) / (most - 1);
  }
  return positions;
}

Indices even_sample(std::span<const int> labels, Index most, std::uint64_t seed) {
  const std::vector<Indices> groups = members_of(labels);
  const Index least_of_each = std::ssize(groups) <= most ? 3 : 1;
  std::map<int, Index> shares;
  for (const Index i : in_turn(groups, std::max(most, least_of_each * std::ssize(groups))))
    ++shares[labels[i]];
  const RandomTable random(seed, Stream::subsamples);
  Indices chosen;
  for (const Indices& members : groups) {
    // One from each of equal stretches, since neighbours in a file are often alike.
    const Index share = shares[labels[members[0]]];
    for (Index k = 0; k < share; ++k) {
      const Range stretch = block_of(std::ssize(members), share, k);
      chosen.push_back(members[stretch.begin + random.below(stretch.size(), std::ssize(chosen))]);
    }
  }
  return sorted(chosen);
}

Indices even_sample(const Communicator& comm, std::span<const int> labels, Index most,
                    std::uint64_t seed) {
  const Range mine = local_range(comm, std::ssize(labels));
  const std::vector<int> all = comm.gather(labels);
  Indices positions;
  for (const Index i : comm.from_root(even_sample(all, most, seed))) {
    if (i >= mine.begin && i < mine.end) positions.push_back(i - mine.begin);
  }
  return positions;
}

}  // namespace cosift
