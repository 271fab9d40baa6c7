#pragma once

#include <cstdint>

#include "drivers/results/record.h"
#include "engine/study/select.h"

namespace cosift {

/// clusters.tsv, and the report's table and charts of the clusters.
void write_clusters(Record& record, const SelectResult& result, const Cohort& cohort,
                    std::uint64_t seed);

}  // namespace cosift
