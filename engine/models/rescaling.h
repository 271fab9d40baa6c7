#pragma once

#include <vector>

#include "engine/models/linear_model.h"

namespace cosift {

/// What a model knows of one of its genes in the training samples.
struct TrainedGene {
  Index feature = 0;
  double mean = 0;
  double deviation = 0;  ///< Zero if the model does not say.
  double influence = 0;  ///< Σ|std_weight| over the parts.
};

/// For the features that a model uses, rising.
std::vector<TrainedGene> trained_genes(const LinearModel& model);

/// Of each column of new samples, which may have gaps.
struct ObservedMoments {
  std::vector<double> mean;  ///< NaN for a column without a value.
  /// With divisor n and gaps at the mean, as in training. Exactly zero for a constant column.
  std::vector<double> deviation;
  std::vector<double> zeros;  ///< How many of its values are.

  /// Collective.
  static ObservedMoments of(const Samples& samples);
};

/// The model with some rising features held at their training means, so that it never reads them.
LinearModel held_at_means(LinearModel model, const Indices& features);

/// The model that scores samples as if each gene had first been mapped from `moments` to its
/// training mean and deviation. The matrix stays as it is, so a sparse one stays sparse. Each of
/// the model's genes must vary.
LinearModel rescaled(LinearModel model, const ObservedMoments& moments);

}  // namespace cosift
