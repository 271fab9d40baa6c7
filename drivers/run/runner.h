#pragma once

#include <string>
#include <vector>

#include "drivers/run/job.h"
#include "drivers/run/teams.h"
#include "io/output/checkpoints.h"

namespace cosift {

/// Collective. Deals the tasks that have no checkpoint out to the teams in turn, and saves each as
/// it ends. A result that is not kept in memory is read back from there, by the rank that saved it.
/// Without `checkpoints` nothing is saved, and all results are kept.
TaskResults run_tasks(const Job& job, const Teams& teams, const Checkpoints* checkpoints,
                      const std::vector<Task>& tasks, const std::string& activity);

}  // namespace cosift
