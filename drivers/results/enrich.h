#pragma once

#include <string>
#include <vector>

#include "drivers/results/record.h"
#include "engine/evaluate/enrichment.h"
#include "io/gene_sets/gene_sets.h"

namespace cosift {

/// A list of genes, and its test against each set.
struct TestedList {
  std::string target;             ///< The class, for a fit; empty if all classes share the list.
  std::string name;               ///< all, up or down.
  Index genes;                    ///< That are in a set and in the background.
  std::vector<Enrichment> tests;  ///< By rising p.
};

/// enrichment.tsv, the summary, the charts and the conclusion; for an ontology also ontology.dot.
void write_enrich(Record& record, const std::vector<TestedList>& lists, const GeneSets& sets,
                  bool is_ontology);

}  // namespace cosift
