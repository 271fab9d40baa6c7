#pragma once

#include <span>
#include <vector>

#include "engine/matrix/samples.h"
#include "engine/models/training_set.h"

namespace cosift {

/// One selected feature of a logistic model.
struct Term {
  Index feature = 0;      ///< A column of the input.
  double weight = 0;      ///< On the input's scale.
  double std_weight = 0;  ///< Per standard deviation of the training samples.
  double std_error = 0;   ///< The posterior standard deviation of std_weight; NaN if there is none.
  double mean = 0;        ///< Of the training samples. It stands in for a missing value.
};

/// Platt's map from a model's margin to its log-odds.
struct Calibration {
  double slope = 1;
  double offset = 0;
};

/// The log-odds of one class against the rest.
struct LogOdds {
  int target = 0;
  double intercept = 0;
  std::vector<Term> terms;                     ///< Largest |std_weight| first.
  std::vector<double> covariate_weights = {};  ///< On the input's scale.
  Calibration calibration = {};

  /// For each of this rank's samples.
  std::vector<double> of(const Samples& samples, const Covariates& covariates) const;
};

/// A classifier: one LogOdds for two classes, otherwise one for each class.
struct LinearModel {
  int classes = 2;
  std::vector<LogOdds> parts;

  /// The features that any part uses, rising.
  Indices features() const;
  /// The same by their largest standardised weight.
  Indices strongest_first() const;
  /// Replaces each term's feature j by `new_number[j]`.
  void renumber(const Indices& new_number);
};

/// A value for each sample and class.
struct ClassTable {
  int classes = 2;
  std::vector<double> values;  ///< Sample after sample.

  Index samples() const { return std::ssize(values) / classes; }
  std::span<double> of(Index sample) {
    return std::span(values).subspan(sample * classes, classes);
  }
  std::span<const double> of(Index sample) const {
    return std::span(values).subspan(sample * classes, classes);
  }
  void append(std::span<const double> row) { values.insert(values.end(), row.begin(), row.end()); }
  /// The class with the largest value; the first of those that are equal to rounding.
  int best(Index sample) const;
};

/// Natural logarithms of the class probabilities of this rank's samples; finite at any margin.
ClassTable log_probabilities(const LinearModel& model, const Samples& samples,
                             const Covariates& covariates = {});

}  // namespace cosift
