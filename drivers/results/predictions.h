#pragma once

#include <string>
#include <utility>
#include <vector>

#include "drivers/results/record.h"
#include "engine/study/assessment.h"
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

/// Adds the intervals and the confusion matrix to an entry, and them and the curves to the report.
/// The curves are of `predictions`, which has a row for each of the cohort's samples.
void record_assessment(Record& record, ResultEntry& entry, const Assessment& assessment,
                       const ClassTable& predictions, const Cohort& cohort);

/// "an AUC of 0.97 (95% interval 0.91 to 0.99) and an accuracy of 0.92 (…)".
std::string describe(const Assessment& assessment);

}  // namespace cosift
