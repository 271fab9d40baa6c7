#include "drivers/run/runner.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "engine/study/kept_results.h"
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

  // After work that was due. A large place is slow to save, and may take a fiftieth of the time.
  void rest() { last_ += 50 * (std::chrono::steady_clock::now() - last_); }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

TaskResult run_one(const Communicator& team, const Checkpoints& checkpoints, const Task& task,
                   const Progress& progress, StopToken stop) {
  CheckpointState state;
  team.on_root([&] { state.by_step = checkpoints.load_place(task); });
  state.by_step = places_from_root(team, state.by_step);
  const auto save_place = [&] { checkpoints.save_place(task, state.by_step); };
  Throttle throttle;
  bool disk_failed = false;
  state.after_saving = [&] {
    disk_failed = true;
    team.on_root([&] {
      if (!throttle.is_due()) return;
      save_place();
      throttle.rest();
    });
    disk_failed = false;
  };
  TaskResult result;
  try {
    stop.check(team);
    result = task.attempt({progress, Checkpoint(state), stop});
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::stopped && !state.by_step.empty()) team.on_root(save_place);
    throw;
  }
  // The disk's failure is not the task's.
  if (disk_failed) throw Error(Error::Kind::runtime, result.failure);
  team.on_root([&] { checkpoints.save(task, result); });
  return result;
}

TaskResult run_unsaved(const Communicator& team, const Task& task, const Progress& progress,
                       StopToken stop) {
  stop.check(team);
  return task.attempt({progress, {}, stop});
}

// On the root. Offers the saved results, and returns the tasks that have none.
Indices restore(const Checkpoints& checkpoints, const std::vector<Task>& tasks, KeptResults& kept,
                Console& console) {
  Indices open;
  Names damaged;
  Names outdated;
  for (Index k = 0; k < std::ssize(tasks); ++k) {
    if (auto saved = checkpoints.load(tasks[k])) {
      kept.offer(k, std::move(*saved));
      continue;
    }
    open.push_back(k);
    if (checkpoints.is_outdated(tasks[k])) {
      outdated.push_back(tasks[k].name);
    } else if (checkpoints.has_file(tasks[k])) {
      damaged.push_back(tasks[k].name);
    }
  }
  if (!outdated.empty())
    console.say(fmt::format(
        "The method has changed since this run was stopped, so its saved work is done again: {}.",
        list_names(outdated, 5)));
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

// The results of finished tasks, each on the root of the team that has its checkpoint.
struct DistributedResults {
  const Teams& teams;
  const Checkpoints* checkpoints;
  const std::vector<Task>& tasks;
  std::vector<int> team_of;
  KeptResults kept;

  template <class Use>
  void with_own(Index k, const Use& use) const {
    if (const TaskResult* result = kept.find(k)) return use(*result);
    if (const auto saved = checkpoints->load(tasks[k])) return use(*saved);
    throw run_error(
        "the checkpoint of {} was removed or damaged during the run. Add ⟦resume⟧ to compute it "
        "again.",
        tasks[k].name);
  }

  // Collective among the teams' roots. By MPI, since the teams need not share a file system.
  template <class Take>
  void bring(Index k, const Take& take) const {
    const Communicator& peers = teams.peers;
    if (team_of[k] == 0) return peers.on_root([&] { with_own(k, take); });
    Bytes bytes;
    peers.agree([&] {
      if (team_of[k] == teams.number)
        with_own(k, [&](const TaskResult& result) { bytes = encode(result); });
    });
    bytes = peers.gather(std::span(bytes));
    peers.on_root([&] { take(decode(bytes)); });
  }

  void operator()(const Indices& positions,
                  const std::function<void(Index, const TaskResult&)>& take) const {
    teams.world.together([&] {
      if (!teams.team.is_root()) return;
      for (const Index k : positions) bring(k, [&](const TaskResult& result) { take(k, result); });
    });
  }
};

}  // namespace

TaskResults run_tasks(const Job& job, const Teams& teams, const Checkpoints* checkpoints,
                      const std::vector<Task>& tasks, const std::string& activity) {
  const bool saves = checkpoints != nullptr;
  DistributedResults results{teams, checkpoints, tasks, std::vector<int>(tasks.size()),
                             saves ? KeptResults() : KeptResults::unlimited()};
  Indices open = sequence(std::ssize(tasks));
  teams.world.on_root([&] {
    if (saves) open = restore(*checkpoints, tasks, results.kept, job.console);
  });
  open = teams.world.from_root(open);
  for (Index k = 0; k < std::ssize(open); ++k)
    results.team_of[open[k]] = static_cast<int>(k % teams.count);

  const Progress shown = job.console.begin(activity);
  Throttle throttle;
  const Progress progress([&](double share) {
    if (saves && teams.team.is_root() && throttle.is_due() && checkpoints->has_stop_flag())
      job.stop.request();
    shown.report(share);
  });
  Indices mine = open;
  std::erase_if(mine, [&](Index k) { return results.team_of[k] != teams.number; });
  teams.world.together([&] {
    try {
      for (Index done = 0; done < std::ssize(mine); ++done) {
        const Progress step = progress.step(done, std::ssize(mine));
        step.report(0);
        const Task& task = tasks[mine[done]];
        TaskResult result = saves ? run_one(teams.team, *checkpoints, task, step, job.stop)
                                  : run_unsaved(teams.team, task, step, job.stop);
        if (teams.team.is_root()) results.kept.offer(mine[done], std::move(result));
      }
    } catch (const Error&) {
      if (!saves) job.stop.request();  // The teams are threads, and share the token.
      if (saves && teams.team.is_root()) checkpoints->set_stop_flag(true);
      throw;
    } catch (...) {
      job.stop.request();  // Or the other threads' teams would finish all their tasks first.
      throw;
    }
  });
  return results;
}

}  // namespace cosift
