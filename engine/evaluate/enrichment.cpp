#include "engine/evaluate/enrichment.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/base/significance.h"

namespace cosift {

namespace {

// Sets are redundant when the hits that they share are this much of those that either has.
constexpr double least_jaccard = 0.5;

// Each set joins the best one before it that leads a group and is redundant with it.
void group_redundant(std::vector<Enrichment>& tests) {
  std::map<Index, Indices> leaders_with;
  Indices shared(tests.size());
  for (Index k = 0; k < std::ssize(tests); ++k) {
    Enrichment& test = tests[k];
    Indices met;
    for (const Index gene : test.genes) {
      for (const Index leader : leaders_with[gene]) {
        if (shared[leader]++ == 0) met.push_back(leader);
      }
    }
    Index best = k;
    for (const Index leader : met) {
      const double both = real(std::exchange(shared[leader], 0));
      if (both >= least_jaccard * (real(test.genes.size() + tests[leader].genes.size()) - both))
        best = std::min(best, leader);
    }
    test.group = tests[best].set;
    if (best != k) continue;
    for (const Index gene : test.genes) leaders_with[gene].push_back(k);
  }
}

}  // namespace

std::vector<Enrichment> test_enrichment(const std::vector<Indices>& sets, const Indices& list,
                                        const Indices& background, Range sizes) {
  std::vector<Enrichment> tests;
  std::vector<double> p;
  for (Index set = 0; set < std::ssize(sets); ++set) {
    Enrichment test{set, 0, {}};
    for (const Index gene : sets[set]) {
      if (std::ranges::binary_search(background, gene)) ++test.size;
      if (std::ranges::binary_search(list, gene)) test.genes.push_back(gene);
    }
    if (test.size < sizes.begin || test.size >= sizes.end) continue;
    p.push_back(test.p = hypergeometric_tail(std::ssize(test.genes), test.size, std::ssize(list),
                                             std::ssize(background)));
    tests.push_back(std::move(test));
  }
  const std::vector<double> q = benjamini_hochberg(p);
  for (std::size_t k = 0; k < q.size(); ++k) tests[k].q = q[k];
  std::ranges::stable_sort(tests, {}, &Enrichment::p);
  group_redundant(tests);
  return tests;
}

}  // namespace cosift
