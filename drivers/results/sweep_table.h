#pragma once

#include <span>
#include <string>
#include <vector>

#include "drivers/cli/console.h"
#include "drivers/run/grid.h"
#include "drivers/run/study.h"
#include "engine/evaluate/metrics.h"
#include "io/output/checkpoints.h"
#include "io/output/result_folder.h"

namespace cosift {

/// What became of one trial.
struct TrialOutcome {
  Metrics metrics;
  bool converged = true;
};

/// Takes the first failure among each trial's tasks, of which each has the same number. Warns of
/// failures, and refuses a sweep in which all trials failed.
void note_failures(Grid& grid, std::span<const TaskResult> results, Index tasks_a_trial,
                   Console& console);

/// The trial with the best `metric`, then the least log loss; the first of those tied to rounding.
Index best_trial(const Grid& grid, const std::vector<Metrics>& metrics, const std::string& metric);

/// Writes sweep.tsv, the results and the heat map of `metric`.
void write_sweep(Study& study, ResultFolder& folder, const Grid& grid,
                 const std::vector<TrialOutcome>& outcomes, const std::string& metric);

}  // namespace cosift
