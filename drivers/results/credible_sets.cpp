#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// Each set's likeliest genes, then the likeliest outside the sets.
void draw_inclusion(Record& record, const Fit& fit, Index part, const Cohort& cohort) {
  constexpr Index room = 48;
  const Index sets = std::ssize(rows_of_part(fit, "sets", part));
  const Index each_set = std::max<Index>(2, room / (sets + 1));
  const Indices features = converted<Index>(fit.column("features", "feature"));
  const std::vector<double> probabilities = fit.column("features", "pip");
  const std::vector<double> set_of = fit.column("features", "set");
  Indices shown(sets + 1);
  for (const Index k : rows_of_part(fit, "features", part)) {
    const Index number = std::isnan(set_of[k]) ? 0 : std::lround(set_of[k]);
    if (++shown[number] > each_set) continue;
    record.table("inclusion", {"class", "feature", "pip", "set"})
        .add(cohort.class_name(fit.model.parts[part].target), cohort.gene_name(features[k]),
             probabilities[k], number == 0 ? "none" : std::to_string(number));
  }
}

Indices members_of_set(const Fit& fit, Index part, Index number) {
  const std::vector<double> set_of = fit.column("set_members", "set");
  Indices rows = rows_of_part(fit, "set_members", part);
  std::erase_if(rows, [&](Index i) { return set_of[i] != real(number); });
  return converted<Index>(pick(fit.column("set_members", "feature"), rows));
}

}  // namespace

std::string write_sets(Record& record, Json& details, const Fit& fit, const Cohort& cohort) {
  constexpr Index most_said = 20;
  if (!fit.tables.contains("sets")) return "";
  const std::vector<double> coverages = fit.column("sets", "coverage");
  const std::vector<double> correlations = fit.column("sets", "least_correlation");
  const Index parts = std::ssize(fit.model.parts);
  Table& table =
      record.table("sets", {"class", "set", "size", "coverage", "least_correlation", "genes"});
  std::vector<Names> said{{"set", "genes, likeliest first", "least |r|"}};
  for (Index k = 0; k < parts; ++k) {
    const std::string target = cohort.class_name(fit.model.parts[k].target);
    const std::string whose = parts > 1 ? fmt::format(" ({})", target) : "";
    Index number = 0;
    for (const Index set : rows_of_part(fit, "sets", k)) {
      const Names genes = cohort.gene_names(members_of_set(fit, k, ++number));
      table.add(target, number, genes.size(), coverages[set], correlations[set],
                fmt::format("{}", fmt::join(genes, ",")));
      if (number > std::max<Index>(2, most_said / parts)) continue;
      said.push_back({std::to_string(number) + whose, list_names(genes, 4),
                      fmt::format("{:.2f}", correlations[set])});
    }
    draw_inclusion(record, fit, k, cohort);
  }
  table.write_tsv(record.folder.file("sets.tsv"));
  const Index sets = table.size();
  details["sets"] = sets;
  if (sets == 0) return " It found no credible set.";
  record.console.say(fmt::format("Credible sets{}:\n{}",
                                 sets >= std::ssize(said) ? ", the strongest in sets.tsv" : "",
                                 aligned_table(said, 2)));
  return fmt::format(" It found {}: in a set, one gene probably has a signal of its own.",
                     counted(sets, "credible set"));
}

}  // namespace cosift
