#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/models/fit.h"
#include "engine/models/memory.h"
#include "engine/parallel/control.h"

namespace cosift {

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

  /// Moves some rising features to the front. Their scores stay.
  void put_first(const Indices& features);
};

/// What is asked of a method that chooses a panel.
struct PanelRequest {
  std::optional<Index> top = {};  ///< The most features.
  Indices included = {};          ///< Rising features that come first, unless they are constant.
  bool is_refitted = false;       ///< Whether the method's `refit` follows.
};

// The kinds of method. All are collective.
using Classifier = Fit (*)(const TrainingSet&, const Params&, const Control&);
/// It gives the order of its features itself.
using PanelFitter = Fit (*)(const TrainingSet&, const Params&, const PanelRequest&, const Control&);
using LabelledRanker = Ranking (*)(const TrainingSet&);
using UnlabelledRanker = Ranking (*)(const Samples&, const Params&, std::uint64_t seed,
                                     const Control&);

/// Warns of each part of the model that has no gene.
Names warnings_of_empty_parts(const Fit& fit, const Params& params, std::optional<Index> top,
                              const Cohort& cohort);

/// All that is true of a method. The first five members are needed, and the others optional.
struct Method {
  std::string name;
  std::string summary;  ///< For the help.
  std::string phrase;   ///< For the methods paragraph. It cites its sources as [Name year].
  std::vector<ParamSpec> params;
  std::variant<Classifier, PanelFitter, LabelledRanker, UnlabelledRanker> run;
  Names sources = {};  ///< Each as "[Name year] Authors. Journal."
  Memory (*memory)(const Params& params, const Shape& shape) = usual_memory;
  /// Refuses parameters that contradict each other, and returns warnings about others.
  Names (*review)(const Params& params) = nullptr;
  /// Warns of a cohort that breaks its assumptions, before a fit.
  Names (*cautions)(const Cohort& cohort) = nullptr;
  /// Says when the default method would suit a cohort better.
  Names (*advice)(const Cohort& cohort) = nullptr;
  /// Warns of what a fit came to.
  Names (*warnings)(const Fit& fit, const Params& params, std::optional<Index> top,
                    const Cohort& cohort) = warnings_of_empty_parts;
  Index most_samples = std::numeric_limits<Index>::max();
  bool classes_only = false;
  /// Whether it cross-validates within its training set at these parameters.
  bool (*has_inner_folds)(const Params& params) = nullptr;
  /// Rises with each release that changes its results on such a cohort, so that no resumed run
  /// mixes two forms.
  int (*revision)(const Cohort& cohort) = [](const Cohort& /*cohort*/) { return 1; };
  /// Collective. Fits the features of `chosen` again, on other values. Otherwise ridge does.
  Fit (*refit)(const TrainingSet& panel, const Params& params, Fit chosen,
               StopToken stop) = nullptr;
  bool keeps_all_genes = false;
  /// Which penalty factors it takes.
  enum class PenaltyFactors : std::uint8_t { none, positive, any };
  PenaltyFactors penalty_factors = PenaltyFactors::none;

  /// Whether it may keep every gene unless it is given a panel's size.
  bool fits_panels() const { return std::holds_alternative<PanelFitter>(run); }
  bool is_unsupervised() const { return std::holds_alternative<UnlabelledRanker>(run); }
  /// Whether Recipe::top bears on its model.
  bool uses_top() const { return !std::holds_alternative<Classifier>(run); }
  bool takes(OutcomeKind outcome) const { return outcome == OutcomeKind::classes || !classes_only; }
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
