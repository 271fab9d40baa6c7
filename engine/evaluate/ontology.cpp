#include "engine/evaluate/ontology.h"

#include <set>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

Indices Ontology::children_first(const std::string& file) const {
  const Index count = std::ssize(ids);
  Indices waiting(count);
  for (const auto& links : parents) {
    for (const Link& link : links) ++waiting[link.parent];
  }
  Indices order = where(count, [&](Index term) { return waiting[term] == 0; });
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Link& link : parents[order[next]]) {
      if (--waiting[link.parent] == 0) order.push_back(link.parent);
    }
  }
  if (std::ssize(order) == count) return order;

  // Each term that still waits has a child that does, so following children ends in a cycle.
  Indices child_of(count);
  Index term = 0;
  for (const Index stuck : where(count, [&](Index t) { return waiting[t] > 0; })) {
    for (const Link& link : parents[stuck]) child_of[link.parent] = stuck;
    term = stuck;
  }
  for (Index step = 0; step < count; ++step) term = child_of[term];
  Names cycle{ids[term]};
  for (Index next = child_of[term]; next != term; next = child_of[next]) cycle.push_back(ids[next]);
  throw input_error(
      "'{}' has a cycle of is_a and part_of links through {}. Remove one of those links, or use "
      "go-basic.obo.",
      file, list_names(cycle));
}

Indices Ontology::with_ancestors(const Indices& terms) const {
  std::set<Index> found(terms.begin(), terms.end());
  for (Indices open = terms; !open.empty();) {
    const Index term = open.back();
    open.pop_back();
    for (const Link& link : parents[term]) {
      if (found.insert(link.parent).second) open.push_back(link.parent);
    }
  }
  return {found.begin(), found.end()};
}

void propagate(const Ontology& ontology, std::vector<Indices>& genes_of, const std::string& file) {
  for (const Index term : ontology.children_first(file)) {
    const Indices& genes = genes_of[term] = distinct(std::move(genes_of[term]));
    for (const Ontology::Link& link : ontology.parents[term]) {
      genes_of[link.parent].insert(genes_of[link.parent].end(), genes.begin(), genes.end());
    }
  }
}

}  // namespace cosift
