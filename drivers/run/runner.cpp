#include "drivers/run/runner.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "io/output/task_encoding.h"

namespace cosift {

namespace {

// Says yes at most once in an interval, so that quick work is not slowed by the file system.
class Throttle {
 public:
  bool is_due() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(500)) return false;
    last_ = now;
    return true;
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

TaskResult run_one(const Communicator& team, const Checkpoints& checkpoints, const Task& task,
                   const Progress& progress, StopToken stop) {
  Bookmarks bookmarks;
  team.on_root([&] { bookmarks.by_step = checkpoints.load_place(task.name); });
  bookmarks.by_step = places_from_root(team, bookmarks.by_step);
  const auto save_place = [&] { checkpoints.save_place(task.name, bookmarks.by_step); };
  Throttle throttle;
  bool disk_failed = false;
  bookmarks.after_saving = [&] {
    disk_failed = true;
    team.on_root([&] {
      if (throttle.is_due()) save_place();
    });
    disk_failed = false;
  };
  TaskResult result;
  try {
    stop.check(team);
    result = task.attempt({progress, Checkpoint(bookmarks), stop});
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::stopped && !bookmarks.by_step.empty())
      team.on_root(save_place);
    throw;
  }
  // The disk's failure is not the task's.
  if (disk_failed) throw Error(Error::Kind::runtime, result.failure);
  team.on_root([&] { checkpoints.save(task.name, result); });
  return result;
}

// On the root. Fills in the saved results, and returns the tasks that have none.
Indices restore(const Checkpoints& checkpoints, const std::vector<Task>& tasks,
                std::vector<TaskResult>& results, Console& console) {
  Indices open;
  Names damaged;
  results.resize(tasks.size());
  for (Index k = 0; k < std::ssize(tasks); ++k) {
    if (auto saved = checkpoints.load(tasks[k].name)) {
      results[k] = std::move(*saved);
      continue;
    }
    open.push_back(k);
    if (checkpoints.has_file(tasks[k].name)) damaged.push_back(tasks[k].name);
  }
  if (!damaged.empty())
    console.warn(fmt::format("{} damaged, and will be computed again: {}.",
                             damaged.size() == 1 ? "a checkpoint is" : "checkpoints are",
                             list_names(damaged, 5)));
  if (open.size() < tasks.size())
    console.say(fmt::format("Resuming: {} of {} are done.", tasks.size() - open.size(),
                            counted(std::ssize(tasks), "task")));
  checkpoints.save_key();
  checkpoints.set_stop_flag(false);
  return open;
}

}  // namespace

std::vector<TaskResult> run_tasks(const Job& job, const Teams& teams,
                                  const Checkpoints& checkpoints, const std::vector<Task>& tasks,
                                  const std::string& activity) {
  std::vector<TaskResult> results;
  Indices open;
  teams.world.on_root([&] { open = restore(checkpoints, tasks, results, job.console); });
  open = teams.world.from_root(open);
  const auto share_of = [&](int team) {
    return pick(open, where(std::ssize(open), [&](Index k) { return k % teams.count == team; }));
  };

  const Progress shown = job.console.begin(activity);
  Throttle throttle;
  const Progress progress([&](double share) {
    if (teams.team.is_root() && throttle.is_due() && checkpoints.has_stop_flag())
      job.stop.request();
    shown.report(share);
  });
  const Indices mine = share_of(teams.number);
  std::vector<Bytes> encoded;
  teams.world.together([&] {
    try {
      for (Index k = 0; k < std::ssize(mine); ++k) {
        progress.report(k, std::ssize(mine));
        TaskResult result = run_one(teams.team, checkpoints, tasks[mine[k]],
                                    progress.step(k, std::ssize(mine)), job.stop);
        if (teams.world.is_root()) {
          results[mine[k]] = std::move(result);
        } else if (teams.team.is_root()) {
          encoded.push_back(encode(result));
        }
      }
    } catch (const Error&) {
      if (teams.team.is_root()) checkpoints.set_stop_flag(true);
      throw;
    }
  });

  // By MPI, since the teams need not share a file system. Each round brings a task from each team.
  for (Index round = 0; teams.team.is_root() && round * teams.count < std::ssize(open); ++round) {
    std::vector<Bytes> outgoing(teams.count);
    if (round < std::ssize(encoded)) outgoing[0] = std::move(encoded[round]);
    const auto incoming = teams.peers.exchange(outgoing);
    for (int team = 1; team < teams.count; ++team) {
      if (!incoming[team].empty())
        results[open[round * teams.count + team]] = decode(incoming[team]);
    }
  }
  return results;
}

}  // namespace cosift
