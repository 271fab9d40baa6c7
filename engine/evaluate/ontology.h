#pragma once

#include <string>
#include <vector>

#include "engine/base/text.h"

namespace cosift {

/// Terms, by number, and the is_a and part_of links between them.
struct Ontology {
  struct Link {
    Index parent;
    bool is_part_of;
  };

  Names ids;
  Names names;
  std::vector<std::vector<Link>> parents;

  /// Every term, after all of its children. Refuses a cycle, naming its terms and `file`.
  Indices children_first(const std::string& file) const;

  /// Some terms and all their ancestors, rising.
  Indices with_ancestors(const Indices& terms) const;
};

/// Adds to each term's genes those of its descendants. The lists end up rising and distinct.
void propagate(const Ontology& ontology, std::vector<Indices>& genes_of, const std::string& file);

}  // namespace cosift
