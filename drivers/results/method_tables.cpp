#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// These are written with more than their numbers, or only drawn.
const Names tables_with_views{"features", "sets", "set_members", "path", "path_weights"};

void write_plainly(Record& record, const std::string& name, const Fit& fit, const Cohort& cohort) {
  const NumberTable& numbers = fit.tables.at(name);
  Table& table = record.table(name, numbers.header);
  auto value = numbers.values.begin();
  for (Index i = 0; i < numbers.rows(); ++i) {
    std::vector<Cell> row;
    for (const std::string& column : numbers.header) {
      Cell& cell = row.emplace_back(*value);
      if (column == "class")
        cell = cohort.class_name(fit.model.parts.at(std::lround(*value)).target);
      if (column == "feature") cell = cohort.gene_name(std::lround(*value));
      ++value;
    }
    table.add_row(row);
  }
  table.write_tsv(record.folder.file(name + ".tsv"));
}

// A sentence on why there are fewer genes than the cap allows, if there are.
std::string on_unused_room(Index cap, Index genes) {
  if (genes == 0 || genes >= cap) return "";
  return fmt::format(
      " Up to {0} were allowed, but this smaller panel did better on held-out samples; for exactly "
      "{0} genes, use --param rung={0}.",
      cap);
}

// Returns some sentences about it.
std::string draw_ladder(Record& record, const FitSpec& spec, const Fit& fit) {
  const std::vector<double> sizes = fit.column("ladder", "size");
  if (sizes.empty()) return "";
  const std::vector<double> losses = fit.column("ladder", "loss");
  const std::vector<double> weights = fit.column("ladder", "weight");
  const double suggested = fit.figures.at("suggested_size");
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    record.table("ladder_curve", {"size", "loss", "weight", "role", "null_loss"})
        .add(sizes[k], losses[k], weights[k],
             sizes[k] == suggested ? "suggested"
             : weights[k] > 0      ? "used"
                                   : "other",
             std::ranges::min(losses) + fit.figures.at("gain"));
  }
  if (fit.figures.contains("largest_sampled_rung")) {
    record.console.note(fmt::format(
        "The rungs of {:.0f} genes and fewer were far behind the best, and were fitted on a sample "
        "of the rows, only to rank the genes. Their losses in ladder.tsv are therefore too high; "
        "⟦top⟧ fits and scores a panel on all rows.",
        fit.figures.at("largest_sampled_rung")));
  }
  return on_unused_room(std::min(spec.recipe.top.value_or(0), std::lround(sizes[0])),
                        std::ssize(fit.order)) +
         (fit.not_found.empty()
              ? fmt::format(" The smallest panel that does about as well as the best has {}.",
                            counted(std::lround(suggested), "gene"))
              : " It found no signal.");
}

}  // namespace

Indices rows_of_part(const Fit& fit, const std::string& table, Index part) {
  if (!fit.tables.contains(table)) return {};
  const NumberTable& numbers = fit.tables.at(table);
  if (std::ranges::count(numbers.header, "class") == 0) return sequence(numbers.rows());
  const std::vector<double> parts = numbers.column("class");
  return where(numbers.rows(), [&](Index i) { return parts[i] == real(part); });
}

std::string write_method_tables(Record& record, Json& details, const FitSpec& spec, const Fit& fit,
                                const Cohort& cohort) {
  for (const auto& [name, table] : fit.tables) {
    if (std::ranges::count(tables_with_views, name) == 0) write_plainly(record, name, fit, cohort);
  }
  std::string sentences = draw_ladder(record, spec, fit);
  sentences += write_sets(record, details, fit, cohort);
  return sentences + write_path(record, details, fit, cohort);
}

}  // namespace cosift
