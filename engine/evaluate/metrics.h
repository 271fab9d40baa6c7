#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/index.h"
#include "engine/models/linear_model.h"

namespace cosift {

/// Figures by name. One that is undefined for the data is left out.
using Metrics = std::map<std::string, double>;

/// A threshold on a score, and the members and others at or above it.
struct CurvePoint {
  double members;
  double others;
};

/// The samples in order of falling score for one class, with those tied to rounding together.
struct ClassCurve {
  std::vector<CurvePoint> points;  ///< From (0, 0) to the totals.
  Indices point_of;                ///< For each sample, the first point that includes it.

  static ClassCurve of(const PredictionTable& log_probabilities, std::span<const int> labels,
                       int target);

  bool has_both() const { return points.back().members > 0 && points.back().others > 0; }
  /// The chance that a member scores above another sample; ties count a half.
  double area_under_roc() const;
  double average_precision() const;
};

struct Scores {
  Metrics metrics = {};
  /// For the metrics that have it, each sample's share in the error of the estimate.
  std::map<std::string, std::vector<double>> influence = {};
  /// For a metric that is a share of some samples, which those are.
  std::map<std::string, std::vector<bool>> bases = {};
  std::vector<int> labels = {};        ///< For classes.
  std::optional<int> only_class = {};  ///< The one that the areas are of, if they are no means.
};

/// The figures of calls.h, auc, pr_auc, log_loss and brier. Means over classes take those that
/// occur, and with more than two the areas are means of each class against the rest.
Scores classification_scores(const PredictionTable& log_probabilities, std::span<const int> labels,
                             int positive);

/// The rows of some samples.
PredictionTable rows_of(const PredictionTable& table, const Indices& samples);

/// Counts by true class, then called class.
std::vector<Indices> confusion_matrix(const PredictionTable& log_probabilities,
                                      std::span<const int> labels,
                                      std::vector<Indices> counts = {});

/// Whether a larger value of the metric is worse.
bool is_loss(const std::string& metric);

}  // namespace cosift
