#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {

void write_markers(Record& record, const FitResult& result, const Cohort& cohort) {
  const GeneTests& differences = result.differences;
  if (differences.by_class.empty()) return;
  Table& table = record.table(
      "markers", {"feature", "class", "rank", "difference", "statistic", "p", "q", "std_weight"});
  std::vector<Names> said;
  for (const LinearPredictor& part : result.fit.model.parts) {
    Names names;
    for (const auto& [feature, test] : differences.markers[part.target]) {
      const auto term = std::ranges::find(part.terms, feature, &Term::feature);
      names.push_back(cohort.gene_name(feature));
      table.add(names.back(), cohort.outcome.classes[part.target], names.size(),
                differences.against_rest[part.target][feature], test.statistic, test.p, test.q,
                term == part.terms.end() ? NAN : term->std_weight);
    }
    said.push_back({cohort.outcome.classes[part.target], list_names(first_of(names, 4))});
  }
  table.write_tsv(record.folder.file("markers.tsv"));
  record.console.say("Highest in each class, from markers.tsv:\n" + aligned_table(said, 2));
  if (differences.untested.empty()) return;
  record.console.note(fmt::format(
      "Too few groups have {} to test the markers. markers.tsv lists the genes that are raised in "
      "each of those groups, whatever their q; they may not hold in other groups.",
      list_names(pick(cohort.outcome.classes, differences.untested), 5)));
}

}  // namespace cosift
