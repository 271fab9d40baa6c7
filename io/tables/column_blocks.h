#pragma once

#include <string>

#include "io/source/source.h"
#include "io/text/number_table.h"

namespace cosift {

/// Some programs write several columns for each sample, such as `Peptides S1` and
/// `LFQ intensity S1`. In such a table this leaves the columns of one measure as the numbers, names
/// them by their samples, and notes that. `first_names` are those of the first rows. Says whether
/// the table is of that kind.
bool choose_column_block(TableLayout& layout, const Names& first_names, const ReadOptions& options,
                         const std::string& file, Names& notes);

}  // namespace cosift
