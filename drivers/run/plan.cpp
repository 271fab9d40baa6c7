#include "drivers/run/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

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
  double dimensions;  // Of the unsupervised methods; zero if there is none.

  static Footprint of(const Cohort& cohort, const std::vector<Setting>& settings,
                      Workload workload) {
    const Source& source = cohort.file().source();
    const Loading& loading = cohort.genes().loading;
    const double share = real(cohort.samples()) / real(source.samples()) *
                         real(loading.sources.size()) / real(source.features());
    const double value_bytes =
        is_widened(loading, cohort.samples()) ? 8 : real(source.matrix.value_bytes);
    const double stored = source.matrix.sparse_values
                              ? real(*source.matrix.sparse_values) * (value_bytes + 4)
                              : real(source.samples()) * real(source.features()) * value_bytes;
    Footprint footprint{real(cohort.samples()),
                        real(loading.columns()),
                        share * stored *
                            (1 + (loading.targets.empty()
                                      ? 0
                                      : real(loading.columns()) / real(loading.sources.size()))),
                        100 * real(source.samples()) + 300 * real(source.features()) +
                            24 * real(workload.predictions) * real(cohort.classes().size()),
                        false,
                        0};
    for (const Setting& setting : settings) {
      footprint.classifies = footprint.classifies || !setting.method->is_unsupervised();
      if (setting.params.has("dimensions"))
        footprint.dimensions =
            std::max(footprint.dimensions, real(setting.params.integer("dimensions")));
    }
    return footprint;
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
    return base_bytes + matrix +
           std::max(classifies ? classifier : 0, dimensions > 0 ? projection : 0) +
           (is_root ? root_bytes : 0);
  }
};

}  // namespace

Plan make_plan(const Context& context, const Cohort& cohort, const std::vector<Setting>& settings,
               Workload workload) {
  const Communicator& comm = context.comm;
  const Communicator node = comm.node();
  const Footprint footprint = Footprint::of(cohort, settings, workload);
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

  const bool is_given = context.arguments.has("teams");
  if (is_given && context.arguments.integer("teams", {1, 1'000'000}) > comm.size()) {
    throw input_error(
        "--teams {} needs as many ranks, and there {}. Start more ranks, or lower it.",
        context.arguments.text("teams"),
        comm.size() == 1 ? "is 1" : fmt::format("are {}", comm.size()));
  }
  auto teams = static_cast<int>(
      std::min<Index>(is_given ? context.arguments.integer("teams", {1, comm.size()}) : comm.size(),
                      is_given ? workload.tasks : workload.long_tasks));
  while (!is_given && teams > 1 && node_need(teams) > limit.bytes) --teams;
  Plan plan{static_cast<int>(comm.min(teams)), 0, ""};
  const Index need = node_need(plan.teams);
  plan.bytes = comm.sum(node.is_root() ? need : 0);
  const Index nodes = comm.sum(Index{node.is_root() ? 1 : 0});
  comm.agree([&] {
    if (need <= limit.bytes) return;
    const Index spread = std::max(nodes + 1, (plan.bytes + limit.bytes - 1) / limit.bytes);
    throw input_error(
        "this run needs about {} of memory on a node that has {} ({}). Ask for that much, spread "
        "the ranks over {} or more such nodes, {}.",
        bytes_text(need), bytes_text(limit.bytes), limit.source, spread,
        plan.teams > 1 ? "or lower --teams" : "or use fewer genes with --features");
  });
  plan.description = fmt::format(
      "{} for {} on {} of {}. Estimated memory: {} in all; {} on the first node, which has {} "
      "({}).",
      counted(workload.tasks, "task"), counted(plan.teams, "team"), counted(comm.size(), "rank"),
      counted(nodes, "node"), bytes_text(plan.bytes), bytes_text(need), bytes_text(limit.bytes),
      limit.source);
  return plan;
}

}  // namespace cosift
