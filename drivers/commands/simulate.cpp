#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/commands/input_options.h"
#include "drivers/commands/options.h"
#include "drivers/commands/study_options.h"
#include "drivers/run/new_file.h"
#include "engine/base/error.h"
#include "engine/simulate/simulation.h"
#include "io/output/anndata_writer.h"

namespace cosift {
namespace {

constexpr Index block_values = Index{1} << 22;

Names numbered(std::string_view prefix, Range range) {
  Names names;
  for (Index i = range.begin; i < range.end; ++i) names.push_back(fmt::format("{}{}", prefix, i));
  return names;
}

struct Drawn {
  std::vector<int> codes;      // Classes or events.
  std::vector<double> values;  // Times or responses.
};

RowMatrix without_zeros(const std::vector<float>& values, Index columns) {
  SparsePattern pattern(columns);
  std::vector<float> stored;
  for (auto row = values.begin(); row != values.end(); row += columns) {
    for (int j = 0; j < columns; ++j) {
      if (row[j] == 0) continue;
      pattern.add(j);
      stored.push_back(row[j]);
    }
    pattern.end_row();
  }
  return RowMatrix::sparse(std::move(pattern), std::move(stored));
}

// The ranks share the drawing of each block, and the root writes it.
Drawn draw_samples(const Context& context, const Simulation& simulation, Range samples,
                   AnnDataWriter* writer) {
  const Communicator& comm = context.comm;
  const Index columns = std::ssize(simulation.true_weights);
  const Index block_rows = std::max<Index>(comm.size(), block_values / columns);
  const Progress progress = context.console.begin("simulating");
  Drawn all;
  std::vector<double> row(columns);
  for (Index first = 0; first < samples.size(); first += block_rows) {
    const Range mine = comm.share_of(std::min(block_rows, samples.size() - first));
    std::vector<float> values;
    Drawn block;
    values.reserve(mine.size() * columns);
    for (Index i = mine.begin; i < mine.end; ++i) {
      const Index sample = samples.begin + first + i;
      block.codes.push_back(simulation.draw(sample, row));
      values.insert(values.end(), row.begin(), row.end());
      if (!simulation.measure) continue;
      const auto [value, event] = simulation.measure(sample, row);
      block.codes.back() = event;
      block.values.push_back(value);
    }
    values = comm.gather(std::span(values));
    block = {comm.gather(std::span(block.codes)), comm.gather(std::span(block.values))};
    all = {concatenated(std::move(all.codes), block.codes),
           concatenated(std::move(all.values), block.values)};
    comm.on_root([&] {
      writer->append(simulation.is_sparse
                         ? without_zeros(values, columns)
                         : RowMatrix::borrow(values.data(), std::ssize(block.codes), columns));
    });
    progress.report(first + block_rows, samples.size());
  }
  return all;
}

void write_outcome(AnnDataWriter& writer, const Simulation& simulation, const Drawn& drawn) {
  constexpr auto samples = AnnDataWriter::Axis::samples;
  switch (simulation.outcome) {
    case OutcomeKind::classes:
      writer.add_labels(samples, "label",
                        {numbered(simulation.class_prefix, {0, simulation.classes}), drawn.codes});
      break;
    case OutcomeKind::survival:
      writer.add_numbers(samples, "time", drawn.values);
      writer.add_numbers(samples, "event", converted<double>(drawn.codes));
      break;
    case OutcomeKind::continuous:
      writer.add_numbers(samples, "y", drawn.values);
      break;
  }
}

void write_donors(AnnDataWriter& writer, const Simulation& simulation, Range samples) {
  Labels donors{numbered("d", {0, simulation.donors}), {}};
  for (const Index sample : sequence(samples)) donors.codes.push_back(simulation.donor_of(sample));
  writer.add_labels(AnnDataWriter::Axis::samples, "donor", donors);
}

void execute_simulate(const Context& context) {
  const Arguments& arguments = context.arguments;
  const SimulationDesign& design = find_simulation_design(arguments.text("DESIGN"));
  const Index rows =
      arguments.has("rows") ? arguments.integer("rows", {1, 100'000'000}) : design.default_rows;
  const Index columns = arguments.has("columns") ? arguments.integer("columns", {1, 10'000'000})
                                                 : design.default_columns;
  const Index first_row = arguments.integer("first-row", {0, 1'000'000'000'000});
  Params params(design.params);
  for (const std::string& text : arguments.all("param")) {
    const auto [name, value] = split_assignment(text, "⟦param⟧");
    params.set(name, value);
  }
  const Simulation simulation = design.make(columns, params, seed_of(arguments));
  const Range samples{first_row, first_row + rows};

  std::unique_ptr<NewFile> output;
  std::unique_ptr<AnnDataWriter> writer;
  context.comm.on_root([&] {
    output = std::make_unique<NewFile>(destination_of(arguments));
    if (!simulation.is_sparse) output->require_space(rows * columns * Index{sizeof(float)});
    writer = std::make_unique<AnnDataWriter>(output->staged(), numbered("s", samples),
                                             numbered("g", {0, columns}));
  });
  const Drawn drawn = draw_samples(context, simulation, samples, writer.get());
  context.comm.on_root([&] {
    write_outcome(*writer, simulation, drawn);
    if (simulation.donors > 0) write_donors(*writer, simulation, samples);
    writer->add_numbers(AnnDataWriter::Axis::features, "true_weight", simulation.true_weights);
    writer->finish();
    writer.reset();
    output->commit();
  });
  context.console.say(fmt::format("Wrote {} and {} to {}.", counted(rows, "sample"),
                                  counted(columns, "gene"), arguments.text("output")));
}

std::string describe_designs() {
  std::string text =
      "Writes AnnData with the outcome and var/true_weight; it may exceed memory. DESIGN is one "
      "of:";
  for (const SimulationDesign& design : simulation_designs()) {
    text += fmt::format("\n\n{} ({} x {}): {}\n{}", design.name, design.default_rows,
                        design.default_columns, design.summary, params_table(design.params));
  }
  return text;
}

}  // namespace

Command simulate_command() {
  using Use = OptionSpec::Use;
  return {
      {"simulate",
       {"DESIGN"},
       options::join(
           {{{"rows", "N", "Samples (default: the design's)"},
             {"columns", "N", "Genes (default: the design's)"},
             {"first-row", "N", "Skip this many samples: fresh ones with the same truth", "0"},
             {"param", "NAME=VALUE", "A parameter of the design; repeatable", "", Use::repeatable},
             options::seed()},
            options::anndata_file(),
            options::general()})},
      "Write a synthetic cohort whose true genes are known",
      describe_designs(),
      {"cosift simulate pairs --param noise=0.5 -o train.h5ad",
       "cosift simulate pairs --param noise=0.5 --first-row 500 -o test.h5ad",
       "cosift simulate cohort --param outcome=survival -o survival.h5ad",
       "cosift simulate cells --rows 5000 --param types=12 -o cells.h5ad",
       "mpirun -n 8 cosift simulate cohort --rows 1000000 --columns 3000 -o large.h5ad"},
      execute_simulate};
}

}  // namespace cosift
