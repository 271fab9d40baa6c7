#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/cli/console.h"
#include "drivers/run/teams.h"
#include "engine/parallel/control.h"
#include "io/output/checkpoints.h"

namespace cosift {

struct Task {
  std::string name;  ///< Of its checkpoint: unique, and the same at any rank count.
  /// Collective within a team. The result counts as the team's root has it.
  std::function<SavedState(const Control&)> run;
  bool may_fail = false;  ///< Whether its failure is a result, and not the end of the run.
};

/// Collective. Deals the tasks that have no checkpoint out to the teams in turn, and saves each as
/// it ends. The root gets all results, in order.
std::vector<TaskResult> run_tasks(const Teams& teams, const Checkpoints& checkpoints,
                                  const std::vector<Task>& tasks, Console& console,
                                  const std::string& activity);

}  // namespace cosift
