#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/base/params.h"
#include "engine/models/ladder_curve.h"
#include "engine/models/linear_model.h"
#include "engine/models/part_details.h"
#include "engine/parallel/control.h"

namespace cosift {

/// What a method that predicts learned; the same on all ranks.
struct Fit {
  LinearModel model;
  bool converged = true;
  Indices order = {};  ///< The selected features, best first. fit_model fills it in.
  std::optional<Ladder> ladder = {};
  std::vector<PartDetails> details = {};  ///< For each part of the model, or none.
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

// The kinds of method. All are collective.
using Classifier = Fit (*)(const TrainingSet&, const Params&, const Control&);
/// It uses at most `top` features, and gives their order itself.
using PanelFitter = Fit (*)(const TrainingSet&, const Params&, std::optional<Index> top,
                            const Control&);
using LabelledRanker = Ranking (*)(const TrainingSet&);
using UnlabelledRanker = Ranking (*)(const Samples&, const Params&, std::uint64_t seed,
                                     const Control&);

struct Method {
  std::string name;
  std::string summary;
  std::vector<ParamSpec> params;
  std::variant<Classifier, PanelFitter, LabelledRanker, UnlabelledRanker> run;
  /// Optional. Refuses parameters that contradict each other, and returns warnings about others.
  Names (*review)(const Params& params) = nullptr;
  Index most_samples = std::numeric_limits<Index>::max();
  bool classes_only = false;
  bool gives_sets = false;  ///< Whether its fit has an Inclusion.
  /// Optional. Whether it cross-validates within its training set at these parameters.
  bool (*has_inner_folds)(const Params& params) = nullptr;
  /// Rises with each release that changes its results, so that no resumed run mixes two forms.
  int revision = 1;

  bool is_unsupervised() const { return std::holds_alternative<UnlabelledRanker>(run); }
  /// Whether Recipe::top bears on its model.
  bool uses_top() const { return !std::holds_alternative<Classifier>(run); }
  bool takes(Outcome outcome) const { return outcome == Outcome::classes || !classes_only; }
  void require_sample_count(Index samples) const;
};

/// A method with values for its parameters.
struct Setting {
  const Method* method;
  Params params;

  bool has_inner_folds() const {
    return method->has_inner_folds != nullptr && method->has_inner_folds(params);
  }
};

}  // namespace cosift
