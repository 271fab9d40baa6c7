#include "drivers/run/memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

#include "drivers/run/launch.h"
#include "engine/base/text.h"

namespace cosift {

namespace {

// The number after `key` in a file; the first word if there is no key.
std::optional<double> number_in(const std::filesystem::path& file, const std::string& key = "") {
  std::ifstream stream(file);
  std::string word;
  while (!key.empty() && stream >> word && word != key) {
  }
  return stream >> word ? parse_number(word) : std::nullopt;
}

std::optional<double> environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? parse_number(text) : std::nullopt;
}

// A limit on any group above this process's holds for it too.
double cgroup_limit() {
  double least = INFINITY;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const Names parts = split(line, ':');
    if (parts.size() < 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    for (std::filesystem::path group = parts[2];; group = group.parent_path()) {
      const auto folder =
          std::filesystem::path("/sys/fs/cgroup") / parts[1] / group.relative_path();
      least = std::min(
          least, number_in(folder / (parts[1].empty() ? "memory.max" : "memory.limit_in_bytes"))
                     .value_or(INFINITY));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

// What SLURM's controller says of this job; nothing if it cannot be asked.
std::string job_description() {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
  FILE* answer = popen(R"(scontrol show job "${SLURM_JOB_ID:-none}" 2> /dev/null)", "r");
  if (answer == nullptr) return "";
  std::string text;
  for (int letter = 0; (letter = std::fgetc(answer)) != EOF;) text += static_cast<char>(letter);
  pclose(answer);
  return text;
}

// A job inherits the variables of the job that submitted it, and SLURM overwrites only the one for
// its own kind of request. With both set, only the controller knows which that is.
std::pair<double, const char*> slurm_limit(int ranks) {
  constexpr double mebibyte = 1 << 20;
  const std::pair per_node{mebibyte * environment_number("SLURM_MEM_PER_NODE").value_or(0),
                           "SLURM's --mem"};
  const std::pair per_cpu{mebibyte * environment_number("SLURM_MEM_PER_CPU").value_or(0) *
                              environment_number("SLURM_CPUS_ON_NODE").value_or(ranks),
                          "SLURM's --mem-per-cpu"};
  // One question a node is enough, since a run must fit the least limit of any rank.
  if (per_node.first > 0 && per_cpu.first > 0 && is_first_on_node()) {
    const std::string job = job_description();
    if (job.find(" MinMemoryCPU=") != std::string::npos) return per_cpu;
    if (job.find(" MinMemoryNode=") != std::string::npos) return per_node;
  }
  // In doubt, refuse no run that may fit: a cgroup shows the limit where it is enforced.
  return per_node.first > per_cpu.first ? per_node : per_cpu;
}

}  // namespace

MemoryLimit node_memory_limit(int ranks) {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const std::vector<std::pair<double, const char*>> limits{
      {1024 * number_in("/proc/meminfo", "MemAvailable:").value_or(0), "free memory"},
      {cgroup_limit(), "the cgroup's limit"},
      slurm_limit(ranks),
      {real(address_space.rlim_cur) * ranks, "ulimit -v"}};
  MemoryLimit least{Index{1} << 60, "no known limit"};
  for (const auto& [bytes, source] : limits) {
    if (bytes > 0 && bytes < real(least.bytes)) least = {static_cast<Index>(bytes), source};
  }
  least.is_of_address_space = least.source == limits.back().second;
  return least;
}

// Not getrusage, whose peak includes that of the program that started this one.
Index peak_resident_bytes() {
  return static_cast<Index>(1024 * number_in("/proc/self/status", "VmHWM:").value_or(0));
}

}  // namespace cosift
