#pragma once

#include <cstdint>
#include <optional>

#include "engine/models/method.h"
#include "engine/models/preparation.h"
#include "engine/models/threshold.h"

namespace cosift {

/// The features that a method that only ranks passes on, unless it is told.
constexpr Index default_top = 50;

/// Those of a recipe that calibrates or chooses a threshold.
constexpr Index recipe_folds = 5;

/// What goes before and after a method. All of it is learned from the training set alone.
struct Recipe {
  Preparation preparation = {};
  std::optional<Index> top = {};  ///< The most features in the model of a method that uses_top.
  bool calibrate = false;         ///< For classes, as is `balance`.
  bool balance = false;           ///< Predict as if the classes were equally common.
  std::optional<ThresholdRule> threshold = {};  ///< For two classes.
  /// Fit the chosen features again, normalised by their own total. The values must be scaled
  /// counts' logarithms.
  bool panel_totals = false;
  double unassigned = 0;            ///< There is no call unless some class has this probability.
  bool withholds_atypical = false;  ///< Nor for an atypical sample.

  bool has_inner_folds() const { return calibrate || (threshold && threshold->is_learned()); }
};

/// Collective. The model of any method that takes the outcome.
Fit fit_model(const TrainingSet& training, const Setting& setting, const Recipe& recipe = {},
              const Control& control = {});

/// Collective. The samples as the root's model, which has a `panel_total`, was fitted on them.
TrainingSet on_panel_of(const LinearModel& model, TrainingSet training, const Recipe& recipe);

/// Collective. What the method itself fitted, from the root's model by a recipe.
LinearModel without_adjustments(LinearModel model, const TrainingSet& training,
                                const Recipe& recipe);

/// Collective. The ranking of an unsupervised method.
Ranking rank_features(const Samples& samples, const Setting& setting,
                      const Preparation& preparation, std::uint64_t seed,
                      const Control& control = {});

}  // namespace cosift
