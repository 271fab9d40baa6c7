#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/commands/input_options.h"
#include "drivers/commands/options.h"
#include "drivers/run/new_file.h"
#include "engine/models/preparation.h"
#include "io/output/anndata_writer.h"

namespace cosift {

namespace {

// Of features that share a name, keeps the one with the highest mean over all samples.
void keep_highest_means(GenePlan& plan, const Source& source) {
  std::vector<double> sums(plan.names.size());
  std::vector<double> counts(plan.names.size(), real(source.samples()));
  for (const Range rows : row_blocks(source, {0, source.samples()})) {
    const RowMatrix block = source.read(sequence(rows), plan.loading.sources);
    for (Index i = 0; i < block.rows(); ++i) {
      block.for_each_stored(
          i, [&](Index j, double value) { std::isfinite(value) ? sums[j] += value : --counts[j]; });
    }
  }
  for (std::size_t j = 0; j < sums.size(); ++j) sums[j] /= std::max(counts[j], 1.0);
  const Indices kept = highest_duplicates(sequence(std::ssize(sums)), plan.first_duplicate, sums);
  plan.names = pick(plan.names, kept);
  plan.loading.sources = pick(plan.loading.sources, kept);
}

// Without --duplicates, repeated names are kept for a later run to collapse.
GenePlan plan_of(const Context& context, const InputFile& file) {
  GeneOptions options = gene_options(context.arguments);
  const Duplicates rule = options.duplicates;
  if (rule == Duplicates::refuse) options.duplicates = Duplicates::max_mean;
  GenePlan plan = GenePlan::of(file, options);
  plan.loading.allow_missing = true;
  if (!plan.first_duplicate.empty() && rule == Duplicates::refuse) {
    const Names repeated = repeated_names(plan.names);
    plan.notes.pop_back();
    plan.warnings.push_back(
        fmt::format("{} repeat ({}). The index numbers them, and cosift still reads them as "
                    "repeats: collapse them with ⟦duplicates⟧, now or later.",
                    counted(std::ssize(repeated), "gene name"), list_names(repeated, 5)));
  } else if (!plan.first_duplicate.empty()) {
    keep_highest_means(plan, file.source());
  }
  return plan;
}

// Says no if a block turns out to need more precision than the first.
bool write_file(const Context& context, const InputFile& file, const GenePlan& plan,
                const StagedFile& staged, bool wide) {
  const Source& source = file.source();
  Loading loading = plan.loading;
  AnnDataWriter writer(staged, file.sample_names(), plan.names);
  const Progress progress = context.console.begin("writing");
  for (const Range rows : row_blocks(source, {0, source.samples()})) {
    RowMatrix block = source.read(sequence(rows), loading.sources);
    if (!loading.targets.empty())
      block =
          load(context.comm, context.comm, file, sequence(rows), loading, std::move(block)).matrix;
    if (block.is_double() && !wide && rows.begin > 0) return false;
    wide = wide || block.is_double();
    writer.append(wide ? block.widened() : block);
    progress.report(rows.end, source.samples());
  }
  for (const Annotation& column : source.sample_columns)
    writer.add_column(AnnDataWriter::Axis::samples, column);
  for (const Annotation& column : source.feature_columns) {
    if (!loading.targets.empty()) break;
    writer.add_column(AnnDataWriter::Axis::features,
                      {column.name, [&] { return pick(column.values(), loading.sources); },
                       column.is_categorical});
  }
  writer.finish();
  return true;
}

void convert(const Context& context) {
  NewFile output(destination_of(context.arguments));
  const InputFile file = open_samples(
      context,
      data_options(context.arguments, {.spool_folder = output.staged().path.parent_path()}),
      subset_options(context.arguments));
  output.require_other_than(file.files());
  if (context.arguments.has("label")) file.annotation(context.arguments.text("label"));
  const GenePlan plan = plan_of(context, file);
  context.console.tell(concatenated(file.source().notes, plan.notes), plan.warnings);
  if (const Names repeated = repeated_names(file.sample_names()); !repeated.empty()) {
    context.console.warn(fmt::format("numbered the repeats of {}: {}.",
                                     counted(std::ssize(repeated), "sample name"),
                                     list_names(repeated, 5)));
  }
  if (!write_file(context, file, plan, output.staged(), false))
    write_file(context, file, plan, output.staged(), true);
  output.commit();
  context.console.say(fmt::format("Wrote {} and {} from {} ({}) to {}.",
                                  counted(file.source().samples(), "sample"),
                                  counted(std::ssize(plan.names), "gene"), file.path(),
                                  file.format(), context.arguments.text("output")));
}

void execute_import(const Context& context) {
  const Communicator alone = Communicator::self();
  context.comm.on_root([&] { convert({{alone, context.console}, context.arguments}); });
}

}  // namespace

Command import_command() {
  return {{"import",
           {"DATA"},
           options::join(
               {{{"label", "COLUMN",
                  "An annotation that must be there; it also shows where a table's samples are"}},
                options::anndata_file(),
                options::input(),
                options::subset(),
                options::genes(),
                options::general()})},
          "Write any supported file as AnnData",
          "The values and annotations stay as they are, and a sparse matrix stays sparse. The file "
          "may\nbe larger than memory. Later runs read the result faster than text.",
          {"cosift import counts.tsv.gz --samples sheet.csv -o cohort.h5ad",
           "cosift import GSE1234_series_matrix.txt.gz --feature-map GPL570.txt -o cohort.h5ad"},
          execute_import};
}

}  // namespace cosift
