#include "drivers/results/heat_maps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "drivers/results/cuts.h"

namespace cosift {

void draw_heat_maps(Record& record, const std::string& method, const GeneProfile& profile,
                    const Cohort& cohort) {
  const CorrelatedGroups& groups = profile.groups;
  const Indices& shown = profile.shown;
  const Outcome& truth = profile.truth;
  const auto place_of = [&](Index feature) {
    return std::ranges::find(groups.features, feature) - groups.features.begin();
  };
  const Indices columns = positions_in(sorted(shown), shown);
  const std::vector<int> strata = truth.sampling_strata();
  Indices order = sequence(truth.size());
  std::ranges::stable_sort(order, {}, [&](Index i) {
    return std::pair(strata[i], truth.measurements().empty() ? 0 : truth.measurements()[i]);
  });
  const auto heading = [&](Index position) -> std::string {
    const int label = strata[order[position]];
    if (truth.kind == OutcomeKind::survival)
      return label == 1 ? "event, by time" : "censored, by time";
    if (truth.kind == OutcomeKind::continuous) return "by rising response";
    return label == unlabelled ? "unlabelled" : cohort.outcome.classes[label];
  };
  if (std::ssize(order) < cohort.samples)
    note_cut(record, "expression", cohort.samples,
             fmt::format("It has {} of the {} samples, drawn evenly from each group; only the data "
                         "file has all.",
                         order.size(), cohort.samples));
  for (std::size_t k = 0; k < shown.size(); ++k) {
    const Index rank = std::ranges::find(profile.best, shown[k]) - profile.best.begin() + 1;
    for (const Index other : shown) {
      if (shown.size() > 1)
        record.table("correlation", {"method", "a", "b", "r", "rank"})
            .add(method, cohort.gene_name(shown[k]), cohort.gene_name(other),
                 groups.correlations[place_of(shown[k])][place_of(other)], rank);
    }
    const auto value = [&](Index i) { return profile.values[i * shown.size() + columns[k]]; };
    double mean = 0;
    double variance = 0;
    for (const Index i : order) mean += value(i) / real(order.size());
    for (const Index i : order) variance += std::pow(value(i) - mean, 2) / real(order.size());
    for (Index position = 0; position < std::ssize(order); ++position) {
      const Index i = order[position];
      record
          .table("expression",
                 {"method", "feature", "rank", "position", "sample", "class", "value", "z"})
          .add(method, cohort.gene_name(shown[k]), rank, position,
               cohort.sample_name(profile.samples[i]), heading(position), value(i),
               variance > 0 ? (value(i) - mean) / std::sqrt(variance) : 0);
    }
  }
}

}  // namespace cosift
