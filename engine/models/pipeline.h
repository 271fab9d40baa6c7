#pragma once

#include <cstdint>

#include "engine/models/method.h"
#include "engine/models/preparation.h"

namespace cosift {

/// What goes before and after a method. All of it is learned from the training set alone.
struct Recipe {
  Preparation preparation = {};
  Index top = 50;  ///< A method that only ranks gives ridge this many features.
  bool calibrate = false;
  bool balance = false;  ///< Predict as if the classes were equally common.
};

/// Collective. The model of any method.
Fit fit_model(const TrainingSet& training, const Setting& setting, const Recipe& recipe = {},
              const Control& control = {});

/// Collective. The ranking of an unsupervised method.
Ranking rank_features(const Samples& samples, const Setting& setting,
                      const Preparation& preparation, std::uint64_t seed,
                      const Control& control = {});

}  // namespace cosift
