#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/params.h"
#include "engine/models/linear_model.h"
#include "engine/parallel/control.h"

namespace cosift {

/// What a classifier learned; the same on all ranks.
struct Fit {
  LinearModel model;
  bool converged = true;
  Indices order = {};  ///< The selected features, best first. fit_model fills it in.
};

/// What a method that only ranks learned.
struct Ranking {
  Indices order;               ///< The features in use, best first and the constant ones last.
  std::vector<double> scores;  ///< For each column of the input; higher is better.
  bool converged = true;
  std::map<std::string, std::vector<double>> series = {};  ///< Such as the objective by iteration.
  std::vector<double> plane =
      {};  ///< Two MDS coordinates for each of this rank's samples, or none.

  /// From the scores of the `scored` features. The others in use follow with zero.
  static Ranking of(const Samples& samples, const Indices& scored, std::span<const double> scores);
};

// The three kinds of method. All are collective.
using Classifier = Fit (*)(const TrainingSet&, const Params&, const Control&);
using LabelledRanker = Ranking (*)(const TrainingSet&);
using UnlabelledRanker = Ranking (*)(const Samples&, const Params&, std::uint64_t seed,
                                     const Control&);

struct Method {
  std::string name;
  std::string summary;
  std::vector<ParamSpec> params;
  std::variant<Classifier, LabelledRanker, UnlabelledRanker> run;
  /// Optional. Refuses parameters that contradict each other, and returns warnings about others.
  Names (*review)(const Params& params) = nullptr;
  Index most_samples = std::numeric_limits<Index>::max();

  bool is_unsupervised() const { return std::holds_alternative<UnlabelledRanker>(run); }
  void require_sample_count(Index samples) const;
};

/// A method with values for its parameters.
struct Setting {
  const Method* method;
  Params params;
};

}  // namespace cosift
