#pragma once

#include <string>

#include "engine/base/text.h"

namespace cosift {

/// The file's feature names through a map; empty for those that it does not annotate.
Names mapped_names(const Names& ids, const std::string& map_file, const std::string& matrix_file);

/// The names in a file with one a line, or in the `feature` column of a table such as panel.tsv.
Names read_gene_list(const std::string& file);

}  // namespace cosift
