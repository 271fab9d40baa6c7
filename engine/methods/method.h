#pragma once

#include <string>
#include <vector>

#include "engine/base/params.h"
#include "engine/base/progress.h"
#include "engine/methods/linear_model.h"

namespace cosift {

/// Samples with their classes: all that a method may learn from.
struct TrainingSet {
  Samples samples;
  std::vector<int> labels;  ///< The class, from 0, of each of this rank's samples.
  int classes = 2;
  int positive = 1;  ///< Of two classes, the one whose log-odds the weights raise.

  /// The samples at some positions of this rank's list.
  TrainingSet subset(std::span<const Index> positions) const {
    return {samples.subset(positions), pick(labels, positions), classes, positive};
  }
};

/// What a method learned; the same on all ranks.
struct Fit {
  LinearModel model;
  bool converged = true;
};

struct Method {
  std::string name;
  std::string summary;
  std::vector<ParamSpec> params;
  /// Collective.
  Fit (*fit)(const TrainingSet& training, const Params& params, const Progress& progress);
  /// Optional. Refuses parameters that contradict each other, and returns warnings about others.
  Names (*review)(const Params& params) = nullptr;
};

/// A method with values for its parameters.
struct Setting {
  const Method* method;
  Params params;

  /// Collective.
  Fit fit(const TrainingSet& training, const Progress& progress = {}) const {
    return method->fit(training, params, progress);
  }
};

const std::vector<Method>& all_methods();

/// The named method at its defaults. Refuses an unknown name.
Setting default_setting(std::string_view method);

}  // namespace cosift
