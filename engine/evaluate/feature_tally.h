#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "engine/models/linear_model.h"

namespace cosift {

/// A feature leads in a model if it has one of so many largest standardised weights of its class.
constexpr Index leading_places = 30;

struct FeatureUse {
  Index feature = 0;
  double frequency = 0;    ///< The share of folds that selected it.
  double mean_weight = 0;  ///< Over those folds, on the input's scale.
  int target = 0;  ///< The class that the weights are for: that of its largest mean_std_weight.
  double mean_std_weight = 0;  ///< Over all folds; one without the feature counts as 0.
  double leading = 0;          ///< The share of folds in which it leads.

  struct Pull {
    int target = 0;
    int sign = 0;  ///< 0 in an unused place.
  };
  /// The classes in which its mean_std_weight is at least half as large, the largest first. It has
  /// a fixed size so that ranks can send it.
  std::array<Pull, 5> pulls = {};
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
    int terms = 0;
    int leads = 0;
    double weight = 0;
    double std_weight = 0;
  };

  FeatureUse use_of(Index feature, int target) const;

  double models_ = 0;
  std::vector<double> models_with_;              // By feature.
  std::map<int, std::vector<Totals>> by_class_;  // Likewise.
};

}  // namespace cosift
