#include "engine/evaluate/gene_profile.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/evaluate/even_choice.h"
#include "engine/matrix/partition.h"

namespace cosift {
namespace {

constexpr Index most_genes = 40;
constexpr Index most_profiled = 150;

Indices best_of(const Indices& grouped, const std::vector<Indices>& by_class) {
  Indices best;
  for (const Index feature :
       concatenated(in_turn(by_class, most_genes * std::ssize(by_class)), grouped)) {
    if (std::ssize(best) == most_genes) break;
    if (std::ranges::count(grouped, feature) > 0 && std::ranges::count(best, feature) == 0)
      best.push_back(feature);
  }
  return best;
}

}  // namespace

GeneProfile GeneProfile::of(const TrainingSet& data, const Indices& chosen,
                            const std::vector<Indices>& by_class) {
  const Communicator& comm = data.samples.comm;
  GeneProfile profile{correlated_groups(data.samples, chosen)};
  profile.best = best_of(profile.groups.features, by_class);
  for (const Index feature : pick(profile.groups.features, profile.groups.leaves)) {
    if (std::ranges::count(profile.best, feature) > 0) profile.shown.push_back(feature);
  }
  profile.shown = comm.from_root(profile.shown);
  const Indices columns = sorted(profile.shown);
  Indices drawn = even_sample(comm, data.outcome.sampling_strata(), most_profiled, data.seed);
  const TrainingSet few = data.subset(drawn);
  const Index first = local_range(comm, data.samples.local_count()).begin;
  for (Index& i : drawn) i += first;
  profile.samples = comm.gather(std::span(drawn));
  std::vector<double> values(drawn.size() * columns.size());
  for (std::size_t i = 0; i < drawn.size(); ++i)
    few.samples.matrix.read(few.samples.rows[i], columns, values.data() + i * columns.size());
  profile.values = comm.gather(std::span(values));
  profile.truth = few.outcome.gathered(comm);
  return profile;
}

std::vector<double> GeneProfile::group_of_each(Index columns) const {
  std::vector<double> numbers(columns, NAN);
  for (std::size_t k = 0; k < groups.features.size(); ++k)
    numbers[groups.features[k]] = real(groups.group_of[k]);
  return numbers;
}

}  // namespace cosift
