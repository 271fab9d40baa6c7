#pragma once

#include <string>
#include <utility>
#include <vector>

#include "drivers/results/record.h"
#include "engine/study/assessment.h"

namespace cosift {

/// The main metric of an outcome. More of each is better.
struct PrimaryMetric {
  std::string metric;
  std::string article;
  std::string words;
  double chance;

  static PrimaryMetric of(OutcomeKind outcome);
};

/// A table for the terminal, with a row for each name and a column for each main metric that any
/// has.
std::string metrics_table(const std::vector<std::pair<std::string, Metrics>>& rows);

/// Adds the intervals and what else suits the outcome to an entry, and their charts to the report.
/// The charts are of `predictions`, which has a row for each of the cohort's samples.
void record_assessment(Record& record, ResultEntry& entry, const Assessment& assessment,
                       const PredictionTable& predictions, const Cohort& cohort);

/// Adds an entry's figures minus those of the method `first`.
void record_differences(Record& record, ResultEntry& entry, const std::string& first,
                        const Intervals& differences);

/// For two classes, prints the sensitivity and its kin with their intervals.
void say_rates(Console& console, const std::string& method, const Assessment& assessment,
               const Cohort& cohort);

/// "an AUC of 0.97 (95% interval 0.91 to 0.99) and an accuracy of 0.92 (…)".
std::string describe(const Assessment& assessment);

}  // namespace cosift
