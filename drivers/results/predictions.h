#pragma once

#include <string>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/models/linear_model.h"
#include "io/output/table.h"

namespace cosift {

/// The columns of predictions.tsv for a cohort's kind of outcome.
struct PredictionColumns {
  const Cohort& cohort;
  std::vector<double> horizons;
  bool has_typicality = false;

  /// The sample, and what was predicted.
  Names header() const;
  std::vector<Cell> row(Index sample, const PredictionTable& predictions,
                        const PredictionTable& survival) const;

  /// The sample's own outcome.
  Names truth_header() const;
  std::vector<Cell> truth_row(Index sample) const;
};

}  // namespace cosift
