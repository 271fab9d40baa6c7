#include "drivers/results/gene_profile.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/matrix/partition.h"

namespace cosift {

namespace {

constexpr Index most_genes = 40;
constexpr Index most_samples = 150;

}  // namespace

GeneProfile GeneProfile::of(const TrainingSet& data, const Indices& chosen) {
  const Communicator& comm = data.samples.comm;
  GeneProfile profile{correlated_groups(data.samples, chosen), {}, {}, {}};
  for (const Index leaf : profile.groups.leaves) {
    if (leaf < most_genes) profile.shown.push_back(profile.groups.features[leaf]);
  }
  profile.shown = comm.from_root(profile.shown);
  const Indices columns = sorted(profile.shown);
  const TrainingSet few =
      data.subset(subsample(comm, data.samples.local_count(), most_samples, data.seed));
  std::vector<double> values(few.labels.size() * columns.size());
  for (std::size_t i = 0; i < few.labels.size(); ++i)
    few.samples.matrix.read(few.samples.rows[i], columns, values.data() + i * columns.size());
  profile.values = comm.gather(std::span(values));
  profile.labels = comm.gather(std::span(few.labels));
  return profile;
}

double GeneProfile::group_of(Index feature) const {
  const auto found = std::ranges::find(groups.features, feature);
  return found == groups.features.end() ? NAN
                                        : real(groups.group_of[found - groups.features.begin()]);
}

void GeneProfile::draw(RunRecord& record, const Cohort& cohort) const {
  const Names& names = cohort.genes().names;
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
            .add(names[shown[k]], names[other],
                 groups.correlations[place_of(shown[k])][place_of(other)]);
    }
    const auto value = [&](Index i) { return values[i * shown.size() + columns[k]]; };
    double mean = 0;
    double variance = 0;
    for (const Index i : order) mean += value(i) / real(order.size());
    for (const Index i : order) variance += std::pow(value(i) - mean, 2) / real(order.size());
    Index position = 0;
    for (const Index i : order) {
      record.table("expression", {"feature", "position", "class", "value", "z"})
          .add(names[shown[k]], position++,
               labels[i] == Labels::none ? "unlabelled" : cohort.classes()[labels[i]], value(i),
               variance > 0 ? (value(i) - mean) / std::sqrt(variance) : 0);
    }
  }
}

Table& chosen_genes(RunRecord& record, const std::string& method) {
  record.table("methods", {"method"}).add(method);
  return record.table("chosen", {"method", "class", "feature", "weight"});
}

}  // namespace cosift
