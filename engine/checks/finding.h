#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cosift {

/// What a check found in the data. Where the result would be wrong, a check throws instead.
struct Finding {
  enum class Kind : std::uint8_t {
    related_samples,
    outcome_in_genes,
    outcome_is_batch,
    gap_code,
    sample_scale,
    empty_sample,
    uneven_weights,
    seen_in_training,
    other_platform,
    outside_training,
    zero_filled_genes,
    early_horizon,
    unused_study
  };
  enum class Action : std::uint8_t { warned, grouped, set_aside, left_out, made_missing, uncalled };

  Kind kind;
  std::string subject;  ///< The name of the column, gene or sample, or of the first few.
  Action action;
  std::string message;  ///< Written as a warning is.
};

using Findings = std::vector<Finding>;

/// As results spell them.
std::string name_of(Finding::Kind kind);
std::string name_of(Finding::Action action);

}  // namespace cosift
