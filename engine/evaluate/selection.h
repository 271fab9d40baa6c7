#pragma once

#include <cstdint>
#include <vector>

#include "engine/evaluate/clustering.h"
#include "engine/evaluate/metrics.h"
#include "engine/models/pipeline.h"

namespace cosift {

/// The result of ranking genes without labels, and of scoring the best against the labels.
struct Selection {
  Ranking ranking;  ///< Its plane is for the samples in `plane_labels`.
  std::vector<int> plane_labels = {};
  Indices sizes = {};
  std::vector<ClusterScore> curve = {};  ///< For each size; empty without labels.

  /// Collective. Only the curve sees the labels.
  static Selection of(const TrainingSet& data, const Setting& setting, const Recipe& recipe,
                      std::uint64_t seed, const Control& control);
  /// Collective. The score of all genes, with no ranking.
  static Selection of_all(const TrainingSet& data, const Recipe& recipe, StopToken stop);

  /// Means over the curve, and its best single run.
  Metrics metrics() const;
};

/// This rank's samples that have a class.
TrainingSet labelled_part(const TrainingSet& data);

}  // namespace cosift
