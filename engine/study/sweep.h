#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/methods/catalogue.h"
#include "engine/study/fold_plan.h"
#include "engine/study/grid.h"
#include "engine/study/validation.h"

namespace cosift {

constexpr IntegerRange inner_fold_counts{2, 1000};

/// A grid of settings. Classifiers get a nested cross-validation. Methods without labels are scored
/// by clustering, and then the folds play no part.
struct SweepSpec {
  std::vector<Setting> settings = {default_setting()};
  std::vector<Axis> axes = {};
  Recipe recipe = {};
  FoldSpec folds = {};
  Index inner_folds = 5;
  std::string metric = {};  ///< What the best setting is chosen by; empty for the usual.
  bool classify = false;    ///< Cross-validate methods without labels too.
  std::uint64_t seed = 1;

  bool is_scored_by_clustering() const;
};

/// What became of one trial. It has no metrics if it failed.
struct TrialOutcome {
  Metrics metrics = {};
  bool converged = true;
};

/// The procedure of choosing a trial within each training fold.
struct NestedEstimate {
  Validation validation;
  Indices chosen;  ///< The trial of each fold.
};

struct ClusteringEstimate {
  ScoredTrial best;
  Metrics most;  ///< Each metric's largest value over the trials.
  Index tries;   ///< The trials that did not fail.
};

struct SweepResult {
  Grid grid = {};
  std::vector<TrialOutcome> outcomes = {};  ///< For each trial.
  std::string metric = {};
  Index best = 0;  ///< By that metric, then by log loss; the first of those tied to rounding.
  std::variant<NestedEstimate, ClusteringEstimate> estimate = {};
  Names warnings = {};
};

Names review(const SweepSpec& spec);
StudyPlan plan_of(const SweepSpec& spec, const Cohort& cohort);

/// Collective. Refuses a sweep in which every trial failed.
SweepResult run_sweep(const SweepSpec& spec, const Study& study);

}  // namespace cosift
