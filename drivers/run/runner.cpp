#include "drivers/run/runner.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <utility>

#include "drivers/run/saved.h"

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

void load_bookmarks(const Communicator& team, const Checkpoints& checkpoints,
                    const std::string& task, Bookmarks& bookmarks) {
  team.on_root([&] { bookmarks.by_step = checkpoints.load_place(task); });
  auto next = bookmarks.by_step.begin();
  for (auto left = team.from_root(bookmarks.by_step.size()); left > 0; --left) {
    const auto entry = team.is_root() ? *next++ : std::pair<const std::string, SavedState>();
    const std::string step = team.from_root(entry.first);
    bookmarks.by_step[step] = broadcast_state(team, entry.second);
  }
}

TaskResult run_one(const Communicator& team, const Checkpoints& checkpoints, const Task& task,
                   const Progress& progress) {
  Bookmarks bookmarks;
  load_bookmarks(team, checkpoints, task.name, bookmarks);
  Throttle throttle;
  bool disk_failed = false;
  bookmarks.after_saving = [&] {
    disk_failed = true;
    team.on_root([&] {
      if (throttle.is_due()) checkpoints.save_place(task.name, bookmarks.by_step);
    });
    disk_failed = false;
  };
  TaskResult result;
  try {
    team.stop_if_asked();
    result.values = task.run({progress, Checkpoint(bookmarks)});
  } catch (const Error& error) {
    const bool is_stop = error.kind() == Error::Kind::stopped;
    if (is_stop && !bookmarks.by_step.empty())
      team.on_root([&] { checkpoints.save_place(task.name, bookmarks.by_step); });
    if (is_stop || disk_failed || !task.may_fail) throw;
    result.failure = error.what();
  }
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

std::vector<TaskResult> run_tasks(const Teams& teams, const Checkpoints& checkpoints,
                                  const std::vector<Task>& tasks, Console& console,
                                  const std::string& activity) {
  std::vector<TaskResult> results;
  Indices open;
  teams.world.on_root([&] { open = restore(checkpoints, tasks, results, console); });
  open = teams.world.from_root(open);
  const auto share_of = [&](int team) {
    return pick(open, where(std::ssize(open), [&](Index k) { return k % teams.count == team; }));
  };

  const Progress shown = console.begin(activity);
  Throttle throttle;
  const Progress progress([&](double share) {
    if (teams.team.is_root() && throttle.is_due() && checkpoints.has_stop_flag()) ask_to_stop();
    shown.report(share);
  });
  const Indices mine = share_of(teams.number);
  std::vector<std::vector<std::uint8_t>> encoded;
  teams.together([&] {
    try {
      for (Index k = 0; k < std::ssize(mine); ++k) {
        progress.report(k, std::ssize(mine));
        TaskResult result =
            run_one(teams.team, checkpoints, tasks[mine[k]], progress.step(k, std::ssize(mine)));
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
    std::vector<std::vector<std::uint8_t>> outgoing(teams.count);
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
