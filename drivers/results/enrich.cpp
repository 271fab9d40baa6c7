#include "drivers/results/enrich.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "drivers/results/cuts.h"
#include "engine/evaluate/even_choice.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

constexpr Index terms_drawn = 10;
constexpr double accepted_q = 0.05;

// A set that holds a gene of a list.
struct Hit {
  const Enrichment* test;
  const TestedList* list;
};

bool is_accepted(const Enrichment& test) {
  return test.q < accepted_q;
}

// Strongest first, and those that are accepted before all others.
std::vector<Hit> hits_of(const std::vector<TestedList>& lists) {
  std::vector<Hit> hits;
  for (const TestedList& list : lists) {
    for (const Enrichment& test : list.tests) {
      if (!test.genes.empty()) hits.push_back({&test, &list});
    }
  }
  std::ranges::stable_sort(
      hits, {}, [](const Hit& hit) { return std::pair(!is_accepted(*hit.test), hit.test->p); });
  return hits;
}

// The report gets each list's strongest sets, and none without a hit.
void write_tests(Record& record, const std::vector<TestedList>& lists, const GeneSets& sets) {
  constexpr Index most_listed = 10'000;
  const Ontology& terms = sets.terms;
  Table table({"list", "set", "name", "size", "overlap", "p", "q", "genes", "group", "class"});
  std::vector<Indices> with_hits;
  for (const TestedList& list : lists) {
    Indices& rows = with_hits.emplace_back();
    for (const Enrichment& test : list.tests) {
      if (!test.genes.empty()) rows.push_back(table.size());
      table.add(list.name, terms.ids[test.set], terms.names[test.set], test.size, test.genes.size(),
                test.p, test.q,
                fmt::format("{}", fmt::join(sorted(pick(sets.genes, test.genes)), ",")),
                terms.ids[test.group], list.target);
    }
  }
  table.write_tsv(record.folder.file("enrichment.tsv"));
  const Indices listed = sorted(in_turn(with_hits, most_listed));
  // On the page the class leads, where it is seen.
  Indices columns = sequence(std::ssize(table.header()));
  std::ranges::rotate(columns, columns.end() - 1);
  Table& shown = record.table("enrichment", pick(table.header(), columns));
  for (const Index row : listed) shown.add_row(pick(table.row(row), columns));
  if (std::ssize(listed) < table.size())
    note_cut(record, "enrichment", table.size(),
             "They are each list's strongest sets, of those that hold any of its genes.");
}

// The best of each group of redundant sets.
void draw_bars(Record& record, const TestedList& list, const Ontology& terms) {
  Index drawn = 0;
  for (const Enrichment& test : list.tests) {
    if (test.genes.empty() || test.group != test.set) continue;
    if (++drawn > terms_drawn) return;
    // Reactome's GMT has the name first and the accession second.
    const std::string& name = terms.names[test.set];
    const bool id_is_name = name.starts_with("R-") || name.empty();
    record
        .table("enrichment_bars", {"class", "list", "name", "evidence", "q", "overlap", "verdict"})
        .add(list.target, list.name, id_is_name ? terms.ids[test.set] : name,
             -std::log10(std::max(test.p, 1e-300)), test.q, test.genes.size(),
             is_accepted(test) ? "q < 0.05" : "q ≥ 0.05");
  }
}

std::string graph_of(const Ontology& terms, const std::vector<Hit>& hits, bool names_classes) {
  std::map<Index, std::string> captions;
  for (const auto& [test, list] : hits) {
    if (std::ssize(captions) == terms_drawn) break;
    const std::string whose = list->target.empty() ? "all classes" : list->target;
    captions.emplace(
        test->set, fmt::format("{}{}: {} of {}, q = {:.2g}", names_classes ? whose + ", " : "",
                               list->name == "all" ? "whole list" : list->name, test->genes.size(),
                               test->size, test->q));
  }
  return sub_ontology_dot(terms, captions);
}

// The graph of all classes together, then each one's own.
void write_ontology(Record& record, const Ontology& terms, const std::vector<Hit>& hits,
                    const Names& classes) {
  const bool has_several = classes.size() > 1;
  const std::string dot = graph_of(terms, hits, has_several);
  write_text(record.folder.file("ontology.dot"), dot);
  Table& graphs = record.table("ontology", {"dot", "class"});
  graphs.add(dot, has_several || classes.empty() ? "" : classes[0]);
  for (const std::string& target : has_several ? classes : Names()) {
    const std::vector<Hit> own = pick(
        hits, where(std::ssize(hits), [&](Index k) { return hits[k].list->target == target; }));
    if (!own.empty()) graphs.add(graph_of(terms, own, /*names_classes=*/false), target);
  }
}

std::string describe_list(const TestedList& list, bool has_classes) {
  if (list.name != "all")
    return fmt::format("the {} list{}", list.name,
                       list.target.empty() ? "" : " of class " + list.target);
  if (!has_classes) return "the whole list";
  return list.target.empty() ? "the list that all classes share"
                             : "the whole list of class " + list.target;
}

// Of the lists with this name, or of all.
Index accepted_sets(const std::vector<Hit>& hits, const std::string& name = "") {
  Indices sets;
  for (const auto& [test, list] : hits) {
    if (is_accepted(*test) && (name.empty() || list->name == name)) sets.push_back(test->set);
  }
  return std::ssize(distinct(sets));
}

std::string conclusion_of(const std::vector<Hit>& hits, const std::vector<TestedList>& lists,
                          const Ontology& terms, bool has_classes) {
  if (hits.empty()) return "No set of the allowed sizes holds any of the genes.";
  std::string text =
      fmt::format("{} reached q < {}", counted(accepted_sets(hits), "set"), accepted_q);
  if (lists.size() > 1) text += fmt::format(" in any of the {} lists tested", lists.size());
  if (lists.size() > 1 && accepted_sets(hits) > 0)
    text += fmt::format(": {} in a whole list, {} in an up list and {} in a down list",
                        accepted_sets(hits, "all"), accepted_sets(hits, "up"),
                        accepted_sets(hits, "down"));
  const auto [best, list] = hits[0];
  const std::string& name = terms.names[best->set];
  return fmt::format(
      "{}. The strongest, for {}, was {}{}, with {} of its {} and q = {:.2g}.{}", text,
      describe_list(*list, has_classes), terms.ids[best->set],
      name.empty() ? "" : fmt::format(" ({})", name), best->genes.size(),
      counted(best->size, "gene"), best->q,
      has_classes ? " Each q allows for the sets of its own list, and not for the number of lists."
                  : "");
}

}  // namespace

void write_enrich(Record& record, const std::vector<TestedList>& lists, const GeneSets& sets,
                  bool is_ontology) {
  write_tests(record, lists, sets);
  for (const TestedList& list : lists) {
    draw_bars(record, list, sets.terms);
    record.summary.results.push_back(
        {"hypergeometric",
         {{{"list", list.name}, {"class", list.target}}},
         true,
         {{"selected", list.genes},
          {"sets", list.tests.size()},
          {"enriched", std::ranges::count_if(list.tests, is_accepted)}}});
  }
  const std::vector<Hit> hits = hits_of(lists);
  Names classes = distinct(each(lists, &TestedList::target));
  std::erase(classes, "");
  for (const std::string& name : classes.size() > 1 ? classes : Names())
    record.table("class_names", {"class", "positive"}).add(name, false);
  if (is_ontology) write_ontology(record, sets.terms, hits, classes);
  record.conclude(conclusion_of(hits, lists, sets.terms, classes.size() > 1));
}

}  // namespace cosift
