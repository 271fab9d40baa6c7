#include "drivers/run/subset_input.h"

#include <functional>
#include <utility>

namespace cosift {
namespace {

Indices chosen_on_root(const Job& job, const std::function<Subset()>& choose) {
  Subset subset;
  job.comm.on_root([&] { subset = choose(); });
  job.console.tell(subset.notes, subset.warnings);
  return job.comm.from_root(subset.kept);
}

}  // namespace

InputFile open_samples(const Job& job, DataOptions data, const SubsetOptions& subset) {
  // In a table, numbers under these names are annotations.
  ReadOptions& read = data.input.read;
  read.sample_columns = concatenated(read.sample_columns, each(subset.samples, &Condition::column));
  read.annotations = concatenated(read.annotations, each(subset.genes, &Condition::column));
  // What is asked for by name is a real value, even if it looks like a mark for missing.
  Names& real_values = data.input.missing.kept;
  for (const Condition& condition : subset.samples)
    real_values = concatenated(std::move(real_values), condition.values);
  InputFile file = open_input(job, std::move(data));
  if (subset.samples.empty() && subset.complete.empty()) return file;
  file.narrow(
      chosen_on_root(job, [&] { return samples_where(file, subset.samples, subset.complete); }),
      sequence(file.source().features()));
  return file;
}

InputFile open_subset(const Job& job, const DataOptions& data, const SubsetOptions& subset) {
  InputFile file = open_samples(job, data, subset);
  if (subset.genes.empty()) return file;
  file.narrow(sequence(file.source().samples()),
              chosen_on_root(job, [&] { return features_where(file, subset.genes); }));
  return file;
}

}  // namespace cosift
