#include "drivers/run/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <variant>

#include "drivers/run/memory.h"
#include "engine/solvers/solve_plan.h"

namespace cosift {

namespace {

// What the process holds before any data: the program, its libraries and BLAS's buffers.
constexpr double base_bytes = 30e6;

// The figures below count the arrays that each part of the engine holds at its peak.
struct Footprint {
  double samples;
  double genes;
  double matrix_bytes;
  double root_bytes;
  bool classifies;
  double dimensions;          // Of the unsupervised methods; zero if there is none.
  double ladder_margins = 0;  // Of each sample; zero if there is no ladder.

  static Footprint of(const CohortFile& input, const std::vector<Setting>& settings,
                      Workload workload) {
    const Cohort& cohort = input.cohort();
    const Source& source = input.file().source();
    const Loading& loading = input.genes().loading;
    const double share = real(cohort.samples) / real(source.samples()) *
                         real(loading.sources.size()) / real(source.features());
    const double value_bytes =
        is_widened(loading, cohort.samples) ? 8 : real(source.matrix.value_bytes);
    const double stored = source.matrix.sparse_values
                              ? real(*source.matrix.sparse_values) * (value_bytes + 4)
                              : real(source.samples()) * real(source.features()) * value_bytes;
    Footprint footprint{real(cohort.samples),
                        real(loading.columns()),
                        share * stored *
                            (1 + (loading.targets.empty()
                                      ? 0
                                      : real(loading.columns()) / real(loading.sources.size()))),
                        100 * real(source.samples()) + 300 * real(source.features()) +
                            24 * real(workload.predictions) * real(cohort.classes.size()),
                        false,
                        0};
    for (const Setting& setting : settings) {
      footprint.classifies = footprint.classifies || !setting.method->is_unsupervised();
      if (std::holds_alternative<PanelFitter>(setting.method->run))
        footprint.add_ladder(cohort, workload);
      if (setting.params.has("dimensions"))
        footprint.dimensions =
            std::max(footprint.dimensions, real(setting.params.integer("dimensions")));
    }
    return footprint;
  }

  // Held-out margins are kept for every rung: those of all samples, or of a fifth of many.
  double held_out_rungs() const { return (3 * std::log10(genes) + 2) * (samples < 5000 ? 1 : 0.2); }

  // Its models can have a term for every gene and class, and the root gets one from each task.
  void add_ladder(const Cohort& cohort, Workload workload) {
    const double classes = std::max(real(cohort.classes.size()), 1.0);
    ladder_margins = classes > 2 ? classes : 1;
    root_bytes += 8 * samples * classes * held_out_rungs() +
                  genes * ladder_margins * 48 * real(workload.tasks);
  }

  double of_rank(double team_size, bool is_root) const {
    const double matrix = matrix_bytes / team_size;
    const double local = samples / team_size;
    const double factored = real(largest_automatic_factor);
    const double side = std::min({samples, genes, factored});
    const double squares = 8 * 4 * side * side;
    const double packed = std::min(0.4 * matrix, std::max(matrix / 5, 48e6));
    const double history = samples > factored ? 128 / team_size + 90 : 0;
    const double classifier = packed + squares + 8 * (25 * local + (30 + history) * genes);
    const double projection = (samples <= factored ? squares : 0) +
                              8 * ((12 * dimensions + 70) * local + (12 * dimensions + 50) * genes);
    const double k = ladder_margins;
    const double ladder = packed + 1.75 * squares + 8 * local * (k * (10 + held_out_rungs()) + 25) +
                          8 * genes * (40 * k + 130 + (samples > factored ? 128 / team_size : 0));
    // Its tables are made once the solvers' arrays are free.
    const double tables = is_root ? 700 * genes * k : 0;
    return base_bytes + matrix +
           std::max({classifies ? classifier : 0, dimensions > 0 ? projection : 0,
                     k > 0 ? ladder : 0, tables}) +
           (is_root ? root_bytes : 0);
  }
};

}  // namespace

RunLayout lay_out(const Communicator& comm, const CohortFile& input,
                  const std::vector<Setting>& settings, Workload workload,
                  std::optional<Index> given_teams) {
  const Communicator node = comm.node();
  const Footprint footprint = Footprint::of(input, settings, workload);
  const MemoryLimit limit = node_memory_limit(node.size());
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
    return static_cast<Index>(bytes);
  };

  if (given_teams > comm.size()) {
    throw input_error(
        "--teams {} needs as many ranks, and there {}. Start more ranks, or lower it.",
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
        layout.teams > 1 ? "or lower --teams" : "or use fewer genes with --features");
  });
  layout.description = fmt::format(
      "{} for {} on {} of {}. Estimated memory: {} in all; {} on the first node, which has {} "
      "({}).",
      counted(workload.tasks, "task"), counted(layout.teams, "team"), counted(comm.size(), "rank"),
      counted(nodes, "node"), bytes_text(layout.bytes), bytes_text(need), bytes_text(limit.bytes),
      limit.source);
  return layout;
}

}  // namespace cosift
