#pragma once

#include <string>
#include <vector>

#include "drivers/results/record.h"
#include "engine/study/assessment.h"

namespace cosift {

// The report's tables for a method's predictions beside the truth.

void draw_classes(Record& record, const std::string& method, const std::vector<Indices>& confusion,
                  const PredictionTable& scored, const std::vector<int>& labels,
                  const Cohort& cohort);

void draw_survival(Record& record, const std::string& method, const RiskGroups& groups);

/// Each risk group's numbers at risk and observed survival at the horizons.
void list_horizons(Record& record, const std::string& method, const RiskGroups& groups,
                   const std::vector<double>& horizons);

void draw_regression(Record& record, const std::string& method,
                     const std::vector<double>& predicted, const std::vector<double>& observed);

}  // namespace cosift
