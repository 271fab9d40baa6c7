#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/matrix/samples.h"

namespace cosift {

/// Covariates as numbers: each column has a value for each of this rank's samples.
using Covariates = std::vector<std::vector<double>>;

enum class Outcome : std::uint8_t { classes, survival, continuous };

/// In the place of a reference level, for a covariate that is a number.
constexpr Index no_reference = -1;

/// Samples with their outcomes: all that a method may learn from.
struct TrainingSet {
  Samples samples;
  /// For each of this rank's samples, what folds are stratified by: its class, from 0; for
  /// survival, 1 for an event and 0 for a censored time; for a continuous outcome, 0.
  std::vector<int> labels;
  int classes = 2;   ///< None for the other outcomes.
  int positive = 1;  ///< Of two classes, the one whose log-odds the weights raise.
  Covariates covariates = {};
  std::optional<std::vector<double>> weights = {};
  std::optional<std::vector<int>> groups = {};  ///< Samples that no fold may part.
  std::uint64_t seed = 1;
  Outcome outcome = Outcome::classes;
  std::vector<double> values = {};  ///< The time or the response of each of this rank's samples.
  /// Whether its fit is shown to a user, and so is worth its PartDetails. A subset's is not.
  bool is_described = false;
  /// For each covariate that marks a level, the one that it is compared with. May be empty.
  Indices references = {};

  /// The samples at some positions of this rank's list.
  TrainingSet subset(std::span<const Index> positions) const;
  TrainingSet with_features(Indices columns) const;
  /// With the reference levels at zero, so that the other levels' weights are contrasts.
  TrainingSet without_references() const;

  double weight_of(Index sample) const { return weights ? (*weights)[sample] : 1; }
};

/// This rank's positions outside and inside a fold.
struct Split {
  Indices training;
  Indices held_out;

  static Split of(std::span<const int> fold_of, int fold);
};

/// Collective. Stratified folds within a training set: `most`, or as many as it has samples or
/// groups. Refuses a set that cannot be split.
std::vector<Split> inner_splits(const TrainingSet& training, Index most);

}  // namespace cosift
