#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/evaluate/ontology.h"

namespace cosift {

/// Sets of genes, which are numbered in order of appearance.
struct GeneSets {
  Names genes;
  Ontology terms;                ///< The sets' IDs and names. Those of a GMT file have no parents.
  std::vector<Indices> members;  ///< Rising, for each set.
  Names notes;
  Names warnings;

  /// The number of a gene, which is added if it is new.
  Index add_gene(const std::string& name);
  std::optional<Index> find_gene(const std::string& name) const;

 private:
  std::unordered_map<std::string, Index> number_of_;
};

/// A set a line: its ID, a description, and its genes, with tabs between; in a file named .gmx,
/// a set a column. `known` genes help to tell whether the descriptions were left out.
GeneSets read_gmt(const std::string& file, const Names& known = {});

/// An ontology without its obsolete terms.
struct OboFile {
  static constexpr Index obsolete = -1;

  Ontology ontology;
  std::unordered_map<std::string, Index> term_of;  ///< By ID or alt_id.
  Names warnings;

  static OboFile read(const std::string& file);
};

/// A GAF file's annotations by gene symbol, propagated through an ontology.
GeneSets read_annotations(const std::string& gaf_file, const std::string& obo_file);

/// Some terms and their ancestors as a Graphviz graph. `captions` go under those terms' names.
std::string sub_ontology_dot(const Ontology& ontology,
                             const std::map<Index, std::string>& captions);

}  // namespace cosift
