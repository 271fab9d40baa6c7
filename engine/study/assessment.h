#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/evaluate/intervals.h"
#include "engine/evaluate/survival.h"

namespace cosift {

/// The samples in thirds by their predicted risk.
struct RiskGroups {
  std::vector<std::vector<SurvivalStep>> curves;  ///< Lowest risk first; empty for an empty group.
  std::optional<double> log_rank_p;  ///< A cross-validation has it only from permutations.
};

/// The log-rank test of those thirds, on the first sample of each group. For cross-validated risks,
/// which depend on each other's outcomes, it is a statistic and no p-value.
std::optional<double> log_rank_of_thirds(const std::vector<double>& risks, const Outcome& truth,
                                         std::span<const int> fold_of);

/// How well some predictions did.
struct Assessment {
  Metrics metrics = {};
  Intervals intervals = {};
  std::vector<Indices> confusion = {};  ///< For classes: by true class, then predicted class.
  std::optional<RiskGroups> risk_groups = {};  ///< For survival.
  std::vector<Intervals> by_class = {};  ///< Of more than two: each one's rates against the rest.

  /// All arguments are for the cohort's samples that have an outcome. `predictions` and `fold_of`
  /// are those of the first repeat, if there are several.
  static Assessment of(const Scores& scores, std::vector<Indices> confusion, const Cohort& cohort,
                       const PredictionTable& predictions, std::span<const int> fold_of = {});
};

/// Assessment::by_class, as means over the calls of some repeats.
std::vector<Intervals> rates_by_class(const std::vector<const PredictionTable*>& repeats,
                                      const Cohort& cohort);

/// Refuses times for which no survival probability can be given.
void check_horizons(const std::vector<double>& horizons, OutcomeKind outcome);

/// Adds one sample's probabilities of outliving the horizons.
void add_survival(PredictionTable& table, const LinearModel& model, double risk,
                  const std::vector<double>& horizons);

/// A warning for each horizon after the last event that a model learned from.
Names late_horizons(const std::vector<double>& horizons, double last_event);

}  // namespace cosift
