#pragma once

#include <string>

#include "engine/base/text.h"

namespace cosift {

/// Gene names from a file, and what to say about them.
struct ListedGenes {
  Names names;
  Names notes = {};
  Names warnings = {};
  /// Whether the file is the result of an analysis, such as panel.tsv or a table of p-values.
  bool is_result = false;
};

/// The file's feature names through a map; empty for those that it gives no gene, or several.
ListedGenes mapped_names(const Names& ids, const std::string& map_file,
                         const std::string& matrix_file);

/// A list of chosen genes should not hold all that were tested; a background should.
enum class ListUse : bool { chosen, background };

/// The names in a file with one a line, or in a column of a table. The `known` names, among which
/// they will be looked for, settle what the layout leaves open.
ListedGenes read_gene_list(const std::string& file, const Names& known = {},
                           ListUse use = ListUse::chosen);

/// Genes, each with a number as text.
struct GeneNumbers : ListedGenes {
  Names numbers = {};
};

/// From a table with a column of each.
GeneNumbers read_gene_numbers(const std::string& file, const Names& known);

}  // namespace cosift
