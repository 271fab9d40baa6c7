#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/folds.h"
#include "engine/base/text.h"
#include "engine/parallel/communicator.h"

namespace cosift {

enum class OutcomeKind : std::uint8_t { classes, survival, continuous };

/// What became of some samples, and how they count. A list that is not empty has an entry for each
/// sample, and those of the other kinds are empty.
struct Outcome {
  OutcomeKind kind = OutcomeKind::classes;
  Names classes = {};            ///< Ranks other than the root may know only their number.
  int positive = 1;              ///< Of two classes, the one whose log-odds the weights raise.
  std::vector<int> labels = {};  ///< Positions in `classes`, or `unlabelled`.
  std::vector<double> times = {};
  std::vector<int> events = {};        ///< 1, or 0 for a censored time, or `unlabelled`.
  std::vector<double> responses = {};  ///< NaN if it is not known.
  std::vector<double> weights = {};
  std::vector<int> groups = {};  ///< Samples that no fold may part.
  /// For survival: those that share a baseline hazard. With studies, see `stratum_in`.
  std::vector<int> strata = {};
  std::vector<int> studies = {};  ///< Those whose genes are standardised together.

  /// Classes that have no names.
  static Outcome of_labels(std::vector<int> labels, int classes = 2);

  /// The samples that it lists, known or not.
  Index size() const { return std::ssize(labels) + std::ssize(times) + std::ssize(responses); }
  int class_count() const { return static_cast<int>(classes.size()); }
  Index event_count() const { return std::ranges::count(events, 1); }
  double weight_of(Index sample) const { return weights.empty() ? 1 : weights[sample]; }
  /// The times or the responses.
  const std::vector<double>& measurements() const {
    return kind == OutcomeKind::survival ? times : responses;
  }
  /// What folds and subsamples are stratified by: each sample's class, its event, or else 0. A
  /// sample whose outcome is not known is `unlabelled`.
  std::vector<int> sampling_strata() const;
  /// The strata, or else the studies. Folds spread each of them evenly, and shuffles stay within.
  const std::vector<int>& sites() const { return strata.empty() ? studies : strata; }
  /// The samples whose outcome is known.
  Indices known() const;

  Outcome subset(std::span<const Index> samples) const;
  /// With no link left to the data, in a different way for each `number`. A time keeps its event,
  /// and a sample all else.
  Outcome shuffled(std::uint64_t seed, Index number) const;

  /// Collective. On the root, the samples of all ranks.
  Outcome gathered(const Communicator& comm) const;
  /// Collective. The root's samples, dealt out in order: `mine` of them to this rank.
  Outcome scattered(const Communicator& comm, Index mine) const;
  /// Collective. The root's, for all ranks.
  Outcome from_root(const Communicator& comm) const;
};

/// Each study has its own baseline hazard for each of at most so many levels.
constexpr int most_levels_in_a_study = 1000;

constexpr int stratum_in(int study, int level) {
  return study * most_levels_in_a_study + level;
}
/// The stratum of the same level in all studies together.
constexpr int across_studies(int stratum) {
  return -1 - stratum % most_levels_in_a_study;
}

}  // namespace cosift
