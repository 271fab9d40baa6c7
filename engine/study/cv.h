#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/methods/catalogue.h"
#include "engine/study/fold_plan.h"
#include "engine/study/panel.h"
#include "engine/study/validation.h"

namespace cosift {

constexpr IntegerRange permutation_counts{0, 100'000};
constexpr IntegerRange panel_size_range{1, 10'000};

/// Scores that differ by no more than this differ by rounding.
constexpr double tied_scores = 1e-9;

/// Methods on the same folds. With covariates, the model of those alone joins them as the last.
struct CvSpec {
  std::vector<Setting> settings = {default_setting()};
  Recipe recipe = {};
  FoldSpec folds = {};
  Index permutations = 0;
  Indices panel_sizes = {};           ///< Rising.
  std::vector<double> horizons = {};  ///< Times for survival probabilities.
  std::uint64_t seed = 1;
};

/// The whole cross-validation again with shuffled outcomes. With covariates it tests what the genes
/// add: a shuffle's value is the covariates' real one, plus the genes' gain in that shuffle.
struct PermutationTest {
  std::map<std::string, std::vector<double>> null;  ///< By metric, a value for each shuffle.
  Metrics p;
};

struct ValidatedMethod {
  Setting setting;
  Validation validation;
  std::optional<PermutationTest> permutations = {};
  std::optional<Panel> panel = {};
  Metrics figures = {};                 ///< The method's own: the middle fold's of each.
  Intervals differences = {};           ///< This method minus the first; empty for the first.
  std::vector<double> thresholds = {};  ///< Of each fold, if there are any.
  std::vector<std::vector<double>> lambdas = {};  ///< Likewise, for each part of its model.
  /// The best method's main metric minus this one's; none for the best.
  std::optional<Interval> deficit = {};
};

struct CvResult {
  std::vector<ValidatedMethod> methods = {};
  Names warnings = {};
  Index best = 0;  ///< By the outcome's main metric; the first of those tied.
};

Names review(const CvSpec& spec);
StudyPlan plan_of(const CvSpec& spec, const Cohort& cohort);

/// Collective.
CvResult run_cv(const CvSpec& spec, const Study& study);

}  // namespace cosift
