#include "drivers/run/launch.h"

#include <dlfcn.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <csignal>
#include <cstring>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <string>

#include "engine/base/text.h"

namespace cosift {
namespace {

std::string variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

// The IDs of SLURM's batch and interactive steps lie beyond int, and so count as unset.
std::optional<int> first_number_among(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const double number = parse_number(variable(name)).value_or(-1);
    if (number >= 0 && number <= INT_MAX) return static_cast<int>(number);
  }
  return std::nullopt;
}

Names command_of(const std::string& process) {
  std::ifstream file("/proc/" + process + "/cmdline");
  Names words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

std::string parent_of(const std::string& process) {
  std::ifstream file("/proc/" + process + "/status");
  std::string word;
  while (file >> word && word != "PPid:") {
  }
  return file >> word ? word : "";
}

// A job keeps the variables of the step that submitted it, so only the daemon's title can tell.
bool is_batch_script(const std::string& task) {
  const Names daemon = command_of(parent_of(task));
  return !daemon.empty() && daemon[0].starts_with("slurmstepd") &&
         daemon[0].find(".batch") != std::string::npos;
}

// A shell or interpreter that was given no script. A name with spaces is a container's title.
bool reads_commands(const Names& command) {
  return !command.empty() && command[0].find(' ') == std::string::npos &&
         std::all_of(command.begin() + 1, command.end(),
                     [](const std::string& word) { return word.starts_with('-'); });
}

// With 'srun --pty' only the first task has the terminal; the other shells read nothing and end.
// A script that srun was given runs in every task, and does not count.
bool is_typed_at_terminal(const std::string& task) {
  if (variable("SLURM_PTY_PORT").empty() || task == std::to_string(getpid())) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (terminal < 0) return false;
  // Only an interactive shell hands the terminal to another group of processes.
  const bool has_job_control = tcgetpgrp(terminal) != getsid(0);
  close(terminal);
  return has_job_control || reads_commands(command_of(task));
}

// Inside a step, mpirun's ranks have srun's variables beside their own.
std::optional<Launch> launch_by_mpirun() {
  if (const auto rank = first_number_among({"OMPI_COMM_WORLD_RANK"}))
    return Launch{*rank, first_number_among({"OMPI_COMM_WORLD_SIZE"})};
  const bool pmi_is_sruns = variable("MPI_LOCALRANKID").empty() && !variable("PMI_JOBID").empty() &&
                            !variable("SLURM_STEP_NUM_TASKS").empty();
  if (const auto rank = first_number_among({"PMI_RANK"}); rank && !pmi_is_sruns)
    return Launch{*rank, first_number_among({"PMI_SIZE"})};
  const bool pmix_is_sruns = variable("PMIX_NAMESPACE").starts_with("slurm.pmix.");
  if (const auto rank = first_number_among({"PMIX_RANK"}); rank && !pmix_is_sruns)
    return Launch{*rank, std::nullopt};
  return std::nullopt;
}

}  // namespace

Launch Launch::of_this_process() {
  if (const auto launch = launch_by_mpirun()) return *launch;
  const std::string task = variable("SLURM_TASK_PID");
  if (!task.empty() && (is_batch_script(task) || is_typed_at_terminal(task))) return {0, 1};
  const int rank = first_number_among({"SLURM_PROCID"}).value_or(0);
  if (const auto size = first_number_among({"SLURM_STEP_NUM_TASKS"})) return {rank, size};
  // An allocation has SLURM_NTASKS too, but is no step.
  const bool in_step = rank > 0 || first_number_among({"SLURM_STEP_ID", "SLURM_STEPID"});
  return {rank, in_step ? first_number_among({"SLURM_NTASKS"}) : std::nullopt};
}

bool is_first_on_node() {
  return first_number_among({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"})
             .value_or(0) == 0;
}

bool claim_start_of_mpi() {
  // The launcher removes this folder when its tasks have ended.
  const std::string folder = variable("PMIX_SERVER_TMPDIR");
  // The server's port tells this launch from a killed one of the same name, whose folder is left.
  const std::string server = variable("PMIX_SERVER_URI2");
  if (folder.empty() || server.empty()) return true;
  const std::string mark = fmt::format(
      "{}/cosift.{:x}.{}", folder, std::hash<std::string>()(variable("PMIX_NAMESPACE") + server),
      variable("PMIX_RANK"));
  const int made = open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (made < 0) return errno != EEXIST;
  close(made);
  return true;
}

void restore_hangup_signal() {
  struct sigaction action{};
  sigaction(SIGHUP, nullptr, &action);
  Dl_info owner{};
  if (dladdr(reinterpret_cast<void*>(action.sa_handler), &owner) == 0 ||
      std::strstr(owner.dli_fname, "libucs.") == nullptr)
    return;
  void* const library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  if (void* const disable = dlsym(library, "ucs_debug_disable_signal"))
    reinterpret_cast<void (*)(int)>(disable)(SIGHUP);
  dlclose(library);
}

}  // namespace cosift
