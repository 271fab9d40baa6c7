#include "engine/checks/finding.h"

#include <array>

namespace cosift {

std::string name_of(Finding::Kind kind) {
  constexpr std::array names{"related_samples",  "outcome_in_genes",  "outcome_is_batch",
                             "gap_code",         "sample_scale",      "empty_sample",
                             "uneven_weights",   "seen_in_training",  "other_platform",
                             "outside_training", "zero_filled_genes", "early_horizon",
                             "unused_study"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string name_of(Finding::Action action) {
  constexpr std::array names{"warned",   "grouped",      "set_aside",
                             "left_out", "made_missing", "no_call"};
  return names.at(static_cast<std::size_t>(action));
}

}  // namespace cosift
