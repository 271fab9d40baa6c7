#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"
#include "engine/base/ranking.h"

namespace cosift {
namespace {

constexpr double largest_q = 0.05;
constexpr Index most_a_class = 50;

// The genes that are higher in a class than in the rest, clearest first.
Indices markers_of(const std::vector<ClassDifference>& tests) {
  const Indices raised = where(std::ssize(tests), [&](Index j) {
    return tests[j].statistic > 0 && tests[j].q <= largest_q;
  });
  const std::vector<double> statistics = each(pick(tests, raised), &ClassDifference::statistic);
  return pick(raised, first_of(best_first(statistics), most_a_class));
}

}  // namespace

void write_markers(Record& record, const FitResult& result, const Cohort& cohort) {
  const ClassDifferences& differences = result.differences;
  if (differences.by_class.empty()) return;
  Table& table = record.table(
      "markers", {"feature", "class", "rank", "difference", "statistic", "p", "q", "std_weight"});
  std::vector<Names> said;
  for (const LogOdds& part : result.fit.model.parts) {
    const std::vector<ClassDifference>& tests = differences.by_class[part.target];
    const Indices markers = markers_of(tests);
    Index rank = 0;
    for (const Index j : markers) {
      const auto term = std::ranges::find(part.terms, j, &Term::feature);
      table.add(cohort.gene_name(j), cohort.classes[part.target], ++rank,
                differences.against_rest[part.target][j], tests[j].statistic, tests[j].p,
                tests[j].q, term == part.terms.end() ? NAN : term->std_weight);
    }
    said.push_back(
        {cohort.classes[part.target], list_names(cohort.gene_names(first_of(markers, 4)))});
  }
  table.write_tsv(record.folder.file("markers.tsv"));
  record.console.say("Highest in each class, from markers.tsv:\n" + aligned_table(said, 2));
}

}  // namespace cosift
