#include "drivers/run/subset_input.h"

#include <functional>
#include <utility>

#include "drivers/run/memory.h"
#include "engine/base/error.h"
#include "io/cohort/pseudobulk.h"

namespace cosift {
namespace {

Indices chosen_on_root(const Job& job, const std::function<Subset()>& choose) {
  Subset subset;
  job.comm.on_root([&] { subset = choose(); });
  job.console.tell(subset.notes, subset.warnings);
  return job.comm.from_root(subset.kept);
}

void sum_cells(const Job& job, InputFile& file, const SubsetOptions& subset, const Names& in_use) {
  const Progress shown = job.console.begin("summing");
  const Progress progress([&](double share) {
    job.stop.check(Communicator::self());
    shown.report(share);
  });
  const int neighbours = job.comm.node().size();
  const Index memory =
      subset.memory
          ? *subset.memory / (job.comm.shares_memory() ? neighbours : 1)
          : node_memory_limit(job.comm.shares_memory() ? 1 : neighbours).bytes / neighbours;
  try {
    file.replace_samples(pseudobulk(job.comm, file, subset.pseudobulk, in_use, memory, progress));
  } catch (const Error& error) {
    if (!subset.is_remembered || error.kind() != Error::Kind::input) throw;
    throw input_error(
        "the model was fitted on cells that were summed by {}, and these cannot be: {} Give "
        "⟦pseudobulk⟧ this file's own columns, or ⟦pseudobulk=none⟧ to predict its samples as they "
        "are.",
        list_names(subset.pseudobulk), error.what());
  }
  job.console.tell({}, file.source().warnings);
}

}  // namespace

InputFile open_samples(const Job& job, DataOptions data, const SubsetOptions& subset) {
  // In a table, numbers under these names are annotations.
  ReadOptions& read = data.input.read;
  const Names in_use = read.sample_columns;
  read.sample_columns = concatenated(read.sample_columns, subset.pseudobulk);
  read.sample_columns = concatenated(read.sample_columns, each(subset.samples, &Condition::column));
  read.annotations = concatenated(read.annotations, each(subset.genes, &Condition::column));
  // What is asked for by name is a real value, even if it looks like a mark for missing.
  Names& real_values = data.input.missing.kept;
  for (const Condition& condition : subset.samples)
    real_values = concatenated(std::move(real_values), condition.values);
  InputFile file = open_input(job, std::move(data));
  if (!subset.samples.empty() || !subset.complete.empty()) {
    file.narrow(
        chosen_on_root(job, [&] { return samples_where(file, subset.samples, subset.complete); }),
        sequence(file.source().features()));
  }
  if (!subset.pseudobulk.empty()) sum_cells(job, file, subset, in_use);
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
