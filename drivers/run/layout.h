#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/run/cohort_file.h"
#include "engine/study/study.h"

namespace cosift {

/// How a run is laid out on the ranks, decided before the matrix is read.
struct RunLayout {
  int teams = 1;
  Index bytes = 0;  ///< The estimated peak, summed over ranks.
  std::string description;
};

/// Collective. The most teams that fit in memory, unless their number is given. Refuses a run that
/// cannot fit, saying what it would need.
RunLayout lay_out(const Communicator& comm, const CohortFile& input,
                  const std::vector<Setting>& settings, Workload workload,
                  std::optional<Index> given_teams);

}  // namespace cosift
