#include "drivers/run/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "drivers/run/console.h"
#include "drivers/run/memory.h"
#include "drivers/run/scratch_folder.h"
#include "engine/base/error.h"

namespace cosift {
namespace {

// The ranks on this process's node, or those of a dry run for another machine.
class Node {
 public:
  // Collective.
  Node(const Communicator& comm, const Footprint& footprint, const Resources& resources)
      : footprint_(footprint), given_(resources.memory) {
    const Communicator node = comm.node();
    all_ranks = resources.ranks.value_or(comm.size());
    ranks = resources.ranks.value_or(node.size());
    are_threads = comm.shares_memory() && !resources.ranks;
    is_first = resources.ranks ? comm.is_root() : node.is_root();
    has_root_ = resources.ranks || node.min(Index{comm.rank()}) == 0;
    limit = node_memory_limit(are_threads ? 1 : static_cast<int>(ranks));
    const Index given = given_.value_or(0) * (are_threads ? 1 : ranks);
    if (given_ && (resources.is_dry_run || given <= limit.bytes))
      limit = {given, "⟦memory⟧", limit.is_of_address_space && !resources.is_dry_run};
  }

  double need(Index teams, Holding holding) const {
    return need_of_first(teams, holding) + real(ranks - 1) * of_rank(teams, false, holding) -
           (are_threads ? footprint_.saved_by_threads(real(ranks), real(teams)) : 0);
  }

  // The bytes that each rank could take besides; negative if they do not fit.
  double spare(Index teams, Holding holding) const {
    const double shared = (real(limit.bytes) - need(teams, holding)) / real(ranks);
    return given_ && !are_threads ? std::min(shared, real(*given_) - need_of_first(teams, holding))
                                  : shared;
  }

  // The root needs the most.
  double need_of_first(Index teams, Holding holding) const {
    return of_rank(teams, has_root_, holding);
  }

  Index all_ranks;
  Index ranks;
  bool are_threads;
  bool is_first;  // Of the processes that describe this node.
  MemoryLimit limit;

 private:
  double of_rank(Index teams, bool is_root, Holding holding) const {
    return footprint_.of_rank(real(all_ranks / teams), is_root, holding);
  }

  const Footprint& footprint_;
  std::optional<Index> given_;
  bool has_root_;
};

std::string text_of(double bytes) {
  return bytes_text(static_cast<Index>(bytes));
}

Error too_little_memory(const Node& node, const RunLayout& layout, Holding holding, Index nodes,
                        const Resources& resources) {
  const char* const even = holding == Holding::on_scratch ? ", even with its rows on disk" : "";
  const char* const other =
      layout.teams > 1 ? "or lower ⟦teams⟧" : "or use fewer genes with ⟦features⟧";
  const double of_first = node.need_of_first(layout.teams, holding);
  if (const double given = real(resources.memory.value_or(0)); given > 0 && given < of_first) {
    return input_error(
        "this run needs about {} of memory on a rank{}, and ⟦memory⟧ allows {}. Raise it, {}.",
        text_of(of_first), even, text_of(given), other);
  }
  const Index limit = node.limit.bytes;
  return input_error(
      "this run needs about {} of memory on a node that has {} ({}){}. Ask for that much, spread "
      "the ranks over {} or more such nodes, {}.",
      text_of(node.need(layout.teams, holding)), bytes_text(limit), node.limit.source, even,
      std::max(nodes + 1, (layout.bytes + limit - 1) / limit), other);
}

// Collective. Lets the copies that a method makes take most of what is spare.
void add_scratch(RunLayout& layout, const Communicator& comm, const Node& node,
                 const Footprint& footprint, const Resources& resources) {
  const std::string& folder = resources.scratch_folder;
  const double on_disk =
      footprint.on_scratch(real(node.all_ranks / layout.teams)) * real(node.ranks);
  const bool is_elsewhere = resources.is_dry_run && (resources.memory || resources.ranks);
  comm.agree([&] {
    if (!is_elsewhere) require_scratch_space(folder, static_cast<Index>(on_disk));
  });
  const double spare = node.spare(layout.teams, Holding::on_scratch);
  const double room = 0.7 * spare;
  layout.scratch = scratch_in(folder, static_cast<Index>(footprint.reading_block(spare)),
                              static_cast<Index>(room));
  layout.streaming = fmt::format(
      "Holding the rows in memory would take {} on {}, and the limit is {} ({}). They are "
      "streamed from scratch files of about {} in '{}' instead; see ⟦scratch⟧.",
      text_of(node.need(layout.teams, Holding::in_memory)),
      resources.ranks ? "all ranks" : "this node", bytes_text(node.limit.bytes), node.limit.source,
      text_of(on_disk), folder);
}

}  // namespace

RunLayout lay_out(const Communicator& comm, const Footprint& footprint, Resources resources) {
  const Node node(comm, footprint, resources);
  const Workload& workload = footprint.workload();
  std::optional<Index>& given_teams = resources.teams;
  if (given_teams > node.all_ranks) {
    throw input_error(
        "⟦teams={}⟧ needs as many ranks, and there {}. Start more ranks, add ⟦threads⟧, or lower "
        "it.",
        given_teams.value_or(0),
        node.all_ranks == 1 ? "is 1" : fmt::format("are {}", node.all_ranks));
  }
  Index teams = given_teams ? std::min(*given_teams, workload.tasks)
                            : std::min(node.all_ranks, workload.long_tasks);
  while (!given_teams && teams > 1 && node.spare(teams, Holding::in_memory) < 0) --teams;
  teams = comm.min(teams);
  const bool fits = comm.sum(Index{node.spare(teams, Holding::in_memory) < 0}) == 0;
  // Teams of threads share one copy, and a mapped file counts against a limit on address space.
  const bool cannot_stream =
      (node.are_threads && teams > 1) || node.limit.is_of_address_space ||
      node.need(teams, Holding::on_scratch) >= node.need(teams, Holding::in_memory);
  const Holding holding =
      fits || comm.sum(Index{cannot_stream}) > 0 ? Holding::in_memory : Holding::on_scratch;

  const auto need = static_cast<Index>(node.need(teams, holding));
  RunLayout layout{static_cast<int>(teams), comm.sum(node.is_first ? need : 0)};
  const Index nodes = comm.sum(Index{node.is_first});
  comm.agree([&] {
    if (node.spare(teams, holding) < 0)
      throw too_little_memory(node, layout, holding, nodes, resources);
  });
  if (holding == Holding::on_scratch) add_scratch(layout, comm, node, footprint, resources);
  const std::string who =
      fmt::format("{} for {} on {}", counted(workload.tasks, "task"), counted(teams, "team"),
                  counted(node.all_ranks, node.are_threads ? "thread" : "rank"));
  layout.description =
      resources.ranks
          ? fmt::format("{}. Estimated memory: {} in all; {} on the first rank.", who,
                        bytes_text(need), text_of(node.need_of_first(teams, holding)))
          : fmt::format(
                "{} of {}. Estimated memory: {} in all; {} on the first node, which has {} ({}).",
                who, counted(nodes, "node"), bytes_text(layout.bytes), bytes_text(need),
                bytes_text(node.limit.bytes), node.limit.source);
  return layout;
}

}  // namespace cosift
