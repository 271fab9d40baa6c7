#include "drivers/results/heat_maps.h"

#include <algorithm>
#include <cmath>

namespace cosift {

void draw_heat_maps(Record& record, const GeneProfile& profile, const Cohort& cohort) {
  const CorrelatedGroups& groups = profile.groups;
  const Indices& shown = profile.shown;
  const std::vector<int>& labels = profile.labels;
  const auto place_of = [&](Index feature) {
    return std::ranges::find(groups.features, feature) - groups.features.begin();
  };
  const Indices columns = positions_in(sorted(shown), shown);
  Indices order = sequence(std::ssize(labels));
  std::ranges::stable_sort(order, {}, [&](Index i) { return labels[i]; });
  for (std::size_t k = 0; k < shown.size(); ++k) {
    for (const Index other : shown) {
      if (shown.size() > 1)
        record.table("correlation", {"a", "b", "r"})
            .add(cohort.gene_name(shown[k]), cohort.gene_name(other),
                 groups.correlations[place_of(shown[k])][place_of(other)]);
    }
    const auto value = [&](Index i) { return profile.values[i * shown.size() + columns[k]]; };
    double mean = 0;
    double variance = 0;
    for (const Index i : order) mean += value(i) / real(order.size());
    for (const Index i : order) variance += std::pow(value(i) - mean, 2) / real(order.size());
    Index position = 0;
    for (const Index i : order) {
      record.table("expression", {"feature", "position", "class", "value", "z"})
          .add(cohort.gene_name(shown[k]), position++,
               labels[i] == unlabelled ? "unlabelled" : cohort.classes[labels[i]], value(i),
               variance > 0 ? (value(i) - mean) / std::sqrt(variance) : 0);
    }
  }
}

}  // namespace cosift
