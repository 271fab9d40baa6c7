#include "engine/evaluate/gene_profile.h"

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
  profile.truth = Truth::gathered(few, sequence(few.samples.local_count()));
  return profile;
}

std::vector<double> GeneProfile::group_of_each(Index columns) const {
  std::vector<double> numbers(columns, NAN);
  for (std::size_t k = 0; k < groups.features.size(); ++k)
    numbers[groups.features[k]] = real(groups.group_of[k]);
  return numbers;
}

}  // namespace cosift
