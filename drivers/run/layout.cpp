#include "drivers/run/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "drivers/run/footprint.h"
#include "drivers/run/memory.h"

namespace cosift {

RunLayout lay_out(const Communicator& comm, const CohortFile& input,
                  const std::vector<Setting>& settings, Workload workload,
                  std::optional<Index> given_teams) {
  const Communicator node = comm.node();
  const Footprint footprint(input, settings, workload);
  const MemoryLimit limit = node_memory_limit(comm.shares_memory() ? 1 : node.size());
  const std::vector<int> neighbours =
      node.all_gather(std::span<const int>(std::array{comm.rank()}));
  const auto node_need = [&](int teams) {
    Indices sizes(teams);
    for (int rank = 0; rank < comm.size(); ++rank)
      ++sizes[Teams::number_of(rank, comm.size(), teams)];
    double bytes = 0;
    for (const int rank : neighbours)
      bytes +=
          footprint.of_rank(real(sizes[Teams::number_of(rank, comm.size(), teams)]), rank == 0);
    if (comm.shares_memory()) bytes -= footprint.saved_by_threads(comm.size(), teams);
    return static_cast<Index>(bytes - footprint.saved_by_borrowing() * real(node.size()) /
                                          real(comm.size()));
  };

  if (input.file().source().own_samples) given_teams = 1;
  if (given_teams > comm.size()) {
    throw input_error(
        "⟦teams={}⟧ needs as many ranks, and there {}. Start more ranks, add ⟦threads⟧, or lower "
        "it.",
        given_teams.value_or(0), comm.size() == 1 ? "is 1" : fmt::format("are {}", comm.size()));
  }
  auto teams = static_cast<int>(given_teams ? std::min(*given_teams, workload.tasks)
                                            : std::min<Index>(comm.size(), workload.long_tasks));
  while (!given_teams && teams > 1 && node_need(teams) > limit.bytes) --teams;
  RunLayout layout{static_cast<int>(comm.min(teams)), 0, ""};
  const Index need = node_need(layout.teams);
  layout.bytes = comm.sum(node.is_root() ? need : 0);
  const Index nodes = comm.sum(Index{node.is_root() ? 1 : 0});
  comm.agree([&] {
    if (need <= limit.bytes) return;
    const Index spread = std::max(nodes + 1, (layout.bytes + limit.bytes - 1) / limit.bytes);
    throw input_error(
        "this run needs about {} of memory on a node that has {} ({}). Ask for that much, spread "
        "the ranks over {} or more such nodes, {}.",
        bytes_text(need), bytes_text(limit.bytes), limit.source, spread,
        layout.teams > 1 ? "or lower ⟦teams⟧" : "or use fewer genes with ⟦features⟧");
  });
  layout.description = fmt::format(
      "{} for {} on {} of {}. Estimated memory: {} in all; {} on the first node, which has {} "
      "({}).",
      counted(workload.tasks, "task"), counted(layout.teams, "team"),
      counted(comm.size(), comm.shares_memory() ? "thread" : "rank"), counted(nodes, "node"),
      bytes_text(layout.bytes), bytes_text(need), bytes_text(limit.bytes), limit.source);
  return layout;
}

}  // namespace cosift
