#pragma once

#include "engine/evaluate/metrics.h"
#include "io/output/text_file.h"

namespace cosift {

/// The columns that every predictions.tsv begins with, then `more`.
Names prediction_header(const Names& classes, const Names& more);

/// Starts the row of one sample.
TsvWriter& add_prediction(TsvWriter& table, const std::string& sample_name, const Names& classes,
                          const ClassTable& log_probabilities, Index sample);

/// A table for the terminal, with a row for each name and a column for each metric that any has.
std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows);

}  // namespace cosift
