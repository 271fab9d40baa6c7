#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/models/linear_model.h"

namespace cosift {

struct FeatureUse {
  Index feature = 0;
  double frequency = 0;    ///< The share of folds that selected it.
  double mean_weight = 0;  ///< Over those folds, on the input's scale.
  int target = 0;          ///< The class that the weight is for: the one that used it most.
};

/// The terms of the folds' models, summed so that the models need not be kept.
class FeatureTally {
 public:
  void add(const LinearModel& model);

  /// The features of a model, on average.
  double mean_selected() const;
  /// Nogueira's stability of the selections from `features` features: 1 if they are all the same,
  /// about 0 if they are random. Undefined if all are empty or all are full.
  std::optional<double> stability(Index features) const;
  /// Most frequent first, then by standardised weight.
  std::vector<FeatureUse> uses() const;
  /// Likewise within each class, counting only its own terms, and at most `most` of each.
  std::vector<FeatureUse> leaders(Index most) const;

 private:
  struct Totals {
    double terms = 0;
    double weight = 0;
    double std_size = 0;
  };

  double models_ = 0;
  std::vector<double> models_with_;              // By feature.
  std::map<int, std::vector<Totals>> by_class_;  // Likewise.
};

}  // namespace cosift
