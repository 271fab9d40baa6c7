#include <fmt/ranges.h>

#include <algorithm>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// Each set's likeliest genes, then the likeliest outside the sets.
void draw_inclusion(Record& record, const Inclusion& inclusion, const std::string& target,
                    const Cohort& cohort) {
  constexpr Index room = 48;
  const Index each_set = std::max<Index>(2, room / (std::ssize(inclusion.sets) + 1));
  Indices shown(inclusion.sets.size() + 1);
  for (std::size_t k = 0; k < inclusion.features.size(); ++k) {
    const Index feature = inclusion.features[k];
    const auto set = std::ranges::find_if(inclusion.sets, [&](const CredibleSet& some) {
      return std::ranges::count(some.features, feature) > 0;
    });
    const Index number = set - inclusion.sets.begin();
    if (++shown[number] > each_set) continue;
    record.table("inclusion", {"class", "feature", "pip", "set"})
        .add(target, cohort.gene_name(feature), inclusion.probabilities[k],
             set == inclusion.sets.end() ? "none" : std::to_string(number + 1));
  }
}

}  // namespace

const Inclusion* inclusion_of(const Fit& fit, std::size_t part) {
  if (part >= fit.details.size()) return nullptr;
  const std::optional<Inclusion>& inclusion = fit.details[part].inclusion;
  return inclusion ? &*inclusion : nullptr;
}

std::string write_sets(Record& record, Json& details, const Fit& fit, const Cohort& cohort) {
  constexpr Index most_said = 20;
  if (inclusion_of(fit, 0) == nullptr) return "";
  const Index parts = std::ssize(fit.model.parts);
  Table& table =
      record.table("sets", {"class", "set", "size", "coverage", "least_correlation", "genes"});
  std::vector<Names> said{{"set", "genes, likeliest first", "least |r|"}};
  for (Index k = 0; k < parts; ++k) {
    const std::string target = cohort.class_name(fit.model.parts[k].target);
    const std::string whose = parts > 1 ? fmt::format(" ({})", target) : "";
    const Inclusion& inclusion = *inclusion_of(fit, k);
    Index number = 0;
    for (const CredibleSet& set : inclusion.sets) {
      const Names genes = cohort.gene_names(set.features);
      table.add(target, ++number, genes.size(), set.coverage, set.least_correlation,
                fmt::format("{}", fmt::join(genes, ",")));
      if (number > std::max<Index>(2, most_said / parts)) continue;
      said.push_back({std::to_string(number) + whose, list_names(genes, 4),
                      fmt::format("{:.2f}", set.least_correlation)});
    }
    draw_inclusion(record, inclusion, target, cohort);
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
