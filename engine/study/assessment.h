#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/evaluate/intervals.h"
#include "engine/evaluate/survival.h"
#include "engine/models/covariate_effects.h"
#include "engine/study/reliability.h"

namespace cosift {

/// The samples in three groups by their predicted risk.
struct RiskGroups {
  std::vector<std::vector<SurvivalStep>> curves;  ///< Lowest risk first; empty for an empty group.
  std::optional<double> log_rank_p;  ///< A cross-validation has it only from permutations.
};

/// The groups of the models' own cuts; or if they have none, the thirds of each fold.
std::vector<int> risk_groups_of(const PredictionTable& risks, std::span<const int> fold_of);

/// The log-rank test of those, on the first sample of each group. For cross-validated risks,
/// which depend on each other's outcomes, it is a statistic and no p-value.
std::optional<double> log_rank_of_groups(const PredictionTable& risks, const Outcome& truth,
                                         std::span<const int> fold_of);

/// How well some predictions did.
struct Assessment {
  Metrics metrics = {};
  Intervals intervals = {};
  std::vector<Indices> confusion = {};  ///< For classes: by true class, then predicted class.
  std::optional<RiskGroups> risk_groups = {};  ///< For survival.
  std::vector<Intervals> by_class = {};  ///< Of more than two: each one's rates against the rest.
  Reliability reliability = {};          ///< Its metrics and intervals are among those above too.
  ByStudy by_study = {};
  /// With covariates: the effects_beside them of what the genes add to each prediction.
  std::vector<CovariateEffect> effects = {};

  /// All arguments are for the same samples, which have an outcome.
  static Assessment of(const Scores& scores, std::vector<Indices> confusion, const Cohort& cohort,
                       std::span<const Forecast> repeats, const std::vector<double>& horizons);

  /// Sets `effects`, unless the cohort cannot have any. `model_of` gives each sample's
  /// model, with the genes at their means.
  void add_effects(const Forecast& forecast, const Cohort& cohort,
                   const std::function<const LinearPredictor&(Index)>& model_of);
};

/// Refuses times for which no survival probability can be given.
void check_horizons(const std::vector<double>& horizons, OutcomeKind outcome);

/// Adds one sample's probabilities of outliving the horizons.
void add_survival(PredictionTable& table, const LinearModel& model, double risk,
                  const Outcome& outcome, Index sample, const std::vector<double>& horizons);

/// A warning for each horizon after the last event that a model learned from.
Names late_horizons(const std::vector<double>& horizons, double last_event);
/// And for each that cannot be scored, since no sample is followed past it.
Names unscored_horizons(const std::vector<double>& horizons, const Outcome& outcome);

}  // namespace cosift
