#pragma once

#include <vector>

#include "engine/models/method.h"

namespace cosift {

/// How the ridge model of one panel size did on held-out samples.
struct Rung {
  Index size = 0;
  double loss = 0;
  double slope = 0;   ///< What its margin is best multiplied by.
  double weight = 0;  ///< Its share of the model.
  double level = 1;   ///< The factor g of its priors. The first rung shows the best of its four.
  bool is_sampled = false;        ///< Whether it was fitted on a sample of the rows, only to rank.
  PredictionTable held_out = {};  ///< Its predictions at that slope; on the root.
};

/// Held-out losses that differ by less than this say nothing.
constexpr double telling_loss = 2;

/// What `ladder` learns beside its model.
struct Ladder {
  std::vector<Rung> rungs;   ///< Largest first, also those above a cap. None if one was asked for.
  double gain = 0;           ///< The null model's held-out loss less the least of the rungs'.
  Index suggested_size = 0;  ///< The smallest rung whose loss is not tellingly above the least.
  Indices rung_of = {};      ///< For each of Fit::order, the smallest rung that holds it.
  Outcome held_out = {};     ///< Of those samples, in the order of the training set; on the root.
  std::vector<int> fold_of = {};

  /// False only if the rungs were weighed, and none was tellingly better than the null model.
  bool found_signal() const { return rungs.empty() || gain >= telling_loss; }
};

struct LadderFit : Fit {
  Ladder ladder;
};

/// Collective. The method's model, with all that it learned on the way.
LadderFit fit_ladder(const TrainingSet& given, const Params& params,
                     const PanelRequest& request = {}, const Control& control = {});

}  // namespace cosift
