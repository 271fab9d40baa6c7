#pragma once

#include <string>

#include "io/cohort/gene_plan.h"

namespace cosift {

/// The positions of the names in which a regular expression finds no match.
Subset not_excluded(const Names& names, const std::string& pattern);

/// Finds the options' included genes among the plan's columns. Refuses any that is not there.
void find_included(GenePlan& plan, const InputFile& file, const GeneOptions& options);

/// Sets the plan's penalty factors from the options'. A gene that they do not list has 1.
void find_penalties(GenePlan& plan, const InputFile& file, const GeneOptions& options);

/// Collective. Each column's share of the sum of all positive values in some of each rank's rows.
std::vector<double> count_shares_of(const Communicator& comm, const RowMatrix& counts,
                                    const Indices& rows);

}  // namespace cosift
