#include "engine/study/task.h"

#include <algorithm>

#include "engine/matrix/convoy.h"

namespace cosift {

TaskResult Task::attempt(const Control& control) const {
  try {
    return {run(control)};
  } catch (const Error& error) {
    if (!may_fail || error.kind() == Error::Kind::stopped) throw;
    return {{}, error.what()};
  }
}

std::vector<Indices> groups_of(const std::vector<Task>& tasks, const Indices& positions) {
  std::vector<Indices> groups;
  for (auto first = positions.begin(); first != positions.end();) {
    const Convoy* const convoy = tasks[*first].convoy;
    const auto end =
        std::find_if(first, positions.end(), [&](Index k) { return tasks[k].convoy != convoy; });
    for (const Range group : even_groups(end - first, convoy != nullptr ? convoy->seats() : 1))
      groups.emplace_back(first + group.begin, first + group.end);
    first = end;
  }
  return groups;
}

void run_group(const std::vector<Task>& tasks, const Indices& group, const Progress& progress,
               const std::function<void(Index, const Progress&)>& run) {
  Convoy* const convoy = tasks[group[0]].convoy;
  if (convoy == nullptr) return run(0, progress);
  convoy->run(std::ssize(group), progress, run);
}

}  // namespace cosift
