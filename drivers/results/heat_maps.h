#pragma once

#include <string>

#include "drivers/results/record.h"
#include "engine/evaluate/gene_profile.h"

namespace cosift {

/// Adds the chosen genes' correlations and expression to the report.
void draw_heat_maps(Record& record, const std::string& method, const GeneProfile& profile,
                    const Cohort& cohort);

}  // namespace cosift
