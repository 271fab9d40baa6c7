#include "engine/models/ladder/inner_folds.h"

#include <span>
#include <utility>

#include "engine/base/folds.h"

namespace cosift {
namespace {

// With fewer samples each is a fold, so that the luck of the draw has no say.
constexpr Index least_drawn_samples = 20;

// The null model takes up the changed proportions, so a rare class can keep its markers.
constexpr Index least_of_a_class = 50;

// Collective.
Index kinds_among(const Communicator& comm, const std::vector<int>& values) {
  const std::vector<int> mine = distinct(values);
  return std::ssize(distinct(comm.all_gather(std::span(mine))));
}

// Collective. Whether some rows have every class or kind of time.
bool have_all_kinds(const TrainingSet& training, const Indices& rows) {
  const std::vector<int> strata = training.outcome.sampling_strata();
  const Communicator& comm = training.samples.comm;
  return kinds_among(comm, pick(strata, rows)) == kinds_among(comm, strata);
}

// Collective. Whether some folds hold out enough groups, and of all kinds.
bool speak_for_all(const TrainingSet& training, const std::vector<Split>& splits) {
  const Communicator& comm = training.samples.comm;
  const Indices rows = held_out_rows(splits);
  return kinds_among(comm, training.outcome.groups) == 0 ||
         (kinds_among(comm, training.outcome.subset(rows).groups) >= ample_groups &&
          have_all_kinds(training, rows));
}

}  // namespace

// A few large groups make folds unlike each other, and so more of those are run.
std::vector<Split> folds_to_run(const TrainingSet& training) {
  const Index samples = training.samples.comm.sum(training.samples.local_count());
  const std::vector<Split> splits =
      inner_splits(training, samples < least_drawn_samples ? samples : inner_folds);
  Index count = (ample_samples + samples - 1) / samples;
  while (count < std::ssize(splits) && !speak_for_all(training, first_of(splits, count))) ++count;
  return first_of(splits, count);
}

std::optional<TrainingSet> ranking_sample(const TrainingSet& training,
                                          const std::vector<Split>& splits) {
  const Index samples = training.samples.comm.sum(training.samples.local_count());
  if (samples < very_many_samples || training.outcome.class_count() < 3 || splits.size() > 1 ||
      !have_all_kinds(training, splits[0].training))
    return {};
  return training.subset(stratified_part(training, splits[0].training, ranking_sample_size(samples),
                                         least_of_a_class));
}

Indices stratified_part(const TrainingSet& training, const Indices& rows, Index most, Index least) {
  const Index parts = (training.samples.comm.sum(std::ssize(rows)) - 1) / most + 1;
  if (parts < 2) return rows;
  const Communicator& comm = training.samples.comm;
  const std::vector<int> strata = training.outcome.subset(rows).gathered(comm).sampling_strata();
  std::vector<int> is_taken = stratified_folds(strata, static_cast<int>(parts), training.seed, 0);
  for (const Indices& members : members_of(strata)) {
    const Index taken_parts = std::max<Index>(1, (parts * least - 1) / std::ssize(members) + 1);
    for (const Index i : members) is_taken[i] = int{is_taken[i] < taken_parts};
  }
  const std::vector<int> mine = comm.scatter(is_taken, std::ssize(rows));
  return pick(rows, where(std::ssize(rows), [&](Index i) { return mine[i] != 0; }));
}

Indices held_out_rows(const std::vector<Split>& splits) {
  Indices rows;
  for (const Split& split : splits) rows = concatenated(std::move(rows), split.held_out);
  return sorted(std::move(rows));
}

}  // namespace cosift
