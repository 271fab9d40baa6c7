#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "drivers/run/record.h"
#include "io/output/text_file.h"

namespace cosift {

/// The columns that every predictions.tsv begins with, then `more`.
Names prediction_header(const Names& classes, const Names& more);

/// Starts the row of one sample.
TsvWriter& add_prediction(TsvWriter& table, const std::string& sample_name, const Names& classes,
                          const ClassTable& log_probabilities, Index sample);

/// A table for the terminal, with a row for each name and a column for each main metric that any
/// has.
std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows);

/// Adds the intervals and the confusion matrix to a result, and them and the curves to the report.
/// The curves are of `log_probabilities`.
void record_scores(RunRecord& record, Json& result, const Scores& scores,
                   const std::vector<Indices>& confusion, const ClassTable& log_probabilities,
                   const Labels& labels, int positive, std::span<const int> groups = {});

/// "AUC 0.97 (95% interval 0.91 to 0.99) and accuracy 0.92", of a result with intervals.
std::string describe_scores(const Json& result);

}  // namespace cosift
