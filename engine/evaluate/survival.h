#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cohort/outcome.h"
#include "engine/evaluate/metrics.h"

namespace cosift {

// None of these communicates. An event is 1, and a censored time 0. Times or risks that are equal
// to rounding are tied.

/// concordance: Harrell's C, the share of comparable pairs in which the earlier event has the
/// higher risk, with tied risks counting a half. An event is comparable with later times and with
/// censorings at its own. With `fold_of`, only pairs within a fold count.
Scores survival_scores(std::span<const double> risks, std::span<const double> times,
                       std::span<const int> events, std::span<const int> fold_of = {});

struct SurvivalStep {
  double time;
  double survival;  ///< Just after this time.
  Index at_risk;    ///< Just before it.
  Index events;
  Index censored;
};

/// A step for each distinct time, rising.
std::vector<SurvivalStep> kaplan_meier(std::span<const double> times, std::span<const int> events);

/// The p-value of the log-rank test that all groups have one hazard. Undefined unless two groups
/// are at risk at some event.
std::optional<double> log_rank_p(std::span<const double> times, std::span<const int> events,
                                 std::span<const int> group_of, std::span<const int> strata = {});

/// Each sample's event, less the hazard that it met under its risk and its stratum's Breslow
/// baseline.
std::vector<double> martingale_residuals(const Outcome& truth, const std::vector<double>& risks);

/// Each sample's group, from 0 for the lowest risks to `count` − 1, cut at the quantiles of its
/// fold. Tied risks stay together, so a group may be empty. A fold of fewer than `count` samples is
/// cut at the quantiles of all the risks.
std::vector<int> risk_groups(std::span<const double> risks, int count,
                             std::span<const int> fold_of = {});

}  // namespace cosift
