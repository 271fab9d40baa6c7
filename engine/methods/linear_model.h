#pragma once

#include <vector>

#include "engine/base/index.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// One selected feature of a logistic model.
struct Term {
  Index feature = 0;      ///< A column of the input.
  double weight = 0;      ///< On the input's scale.
  double std_weight = 0;  ///< Per standard deviation of the training samples.
  double std_error = 0;   ///< The posterior standard deviation of std_weight.
};

/// The log-odds of one class against the rest.
struct LogOdds {
  int target = 0;
  double intercept = 0;
  std::vector<Term> terms;  ///< Largest |std_weight| first.
};

/// A classifier: one LogOdds for two classes, otherwise one for each class.
struct LinearModel {
  int classes = 2;
  std::vector<LogOdds> parts;

  /// The features that any part uses, rising.
  Indices features() const;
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

  /// The class with the largest value; the first of equals.
  int best(Index sample) const;
};

/// Natural logarithms of the class probabilities of this rank's samples; finite at any margin.
ClassTable log_probabilities(const LinearModel& model, const Samples& samples);

}  // namespace cosift
