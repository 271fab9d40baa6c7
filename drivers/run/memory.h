#pragma once

#include <string>

#include "engine/base/index.h"

namespace cosift {

/// The bytes that this process's node can give to the job, and what sets that.
struct MemoryLimit {
  Index bytes;
  std::string source;
  bool is_of_address_space = false;
};

/// The least of free memory, the cgroup's limit, SLURM's allocation and ulimit, for a node on which
/// `ranks` processes run.
MemoryLimit node_memory_limit(int ranks);

/// The most that this process has held.
Index peak_resident_bytes();

}  // namespace cosift
