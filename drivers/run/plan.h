#pragma once

#include <string>
#include <vector>

#include "drivers/run/cohort.h"
#include "engine/models/method.h"

namespace cosift {

struct Workload {
  Index tasks = 1;
  Index long_tasks = 1;   ///< More teams than these would leave some idle.
  Index predictions = 0;  ///< Held-out samples, over all tasks, that the root collects.
};

/// How a run is laid out, decided before the matrix is read.
struct Plan {
  int teams = 1;
  Index bytes = 0;  ///< The estimated peak, summed over ranks.
  std::string description;
};

/// Collective. The most teams that fit in memory, or those of --teams. Refuses a run that cannot
/// fit, saying what it would need.
Plan make_plan(const Context& context, const Cohort& cohort, const std::vector<Setting>& settings,
               Workload workload);

}  // namespace cosift
