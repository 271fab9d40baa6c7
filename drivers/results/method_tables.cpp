#include <algorithm>
#include <cmath>

#include "drivers/results/assessment.h"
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
      "{0} genes, use ⟦parameter⟧ rung={0}.",
      cap);
}

// For a cap below the suggested size.
std::string on_larger_model(const Fit& fit, Index cap, OutcomeKind outcome) {
  const std::vector<double> sizes = fit.column("ladder", "size");
  const std::vector<double> losses = fit.column("ladder", "loss");
  const auto loss_of = [&](Index k) { return losses[k]; };
  const Indices allowed = where(std::ssize(sizes), [&](Index k) { return sizes[k] <= real(cap); });
  if (allowed.empty()) return "";
  const Index best = std::ranges::min(sequence(std::ssize(sizes)), {}, loss_of);
  const Index panel = std::ranges::min(allowed, {}, loss_of);
  const PrimaryMetric primary = PrimaryMetric::of(outcome);
  const std::vector<double> scores = fit.column("ladder", primary.metric);
  const double lead = scores.empty() ? 0 : scores[best] - scores[panel];
  return fmt::format(
      " {} does {}better than this panel, with {} in the inner folds.",
      best == 0 ? "The whole model" : fmt::format("A model of {:.0f} genes", sizes[best]),
      lead >= 0.05 ? "much " : "",
      lead >= 0.01 ? fmt::format("{} {} of {:.2f} against {:.2f}", primary.article, primary.words,
                                 scores[best], scores[panel])
                   : fmt::format("a loss of {:.1f} against {:.1f}", losses[best], losses[panel]));
}

// The suggested size, and how to get it if this model is another.
std::string on_suggestion(const FitSpec& spec, const Fit& fit, OutcomeKind outcome) {
  if (!fit.not_found.empty()) return " It found no signal.";
  const Index all = std::lround(fit.column("ladder", "size")[0]);
  const Index suggested = std::lround(fit.figures.at("suggested_size"));
  const Index cap = spec.recipe.top.value_or(all);
  const std::string larger = suggested > cap ? on_larger_model(fit, cap, outcome) : "";
  if (suggested == all)
    return fmt::format("{} No smaller panel does about as well as all {}{}.", larger,
                       counted(all, "gene"), cap < all ? "; leave out ⟦top⟧ to get them" : "");
  return fmt::format("{} The smallest panel that does about as well as the best has {}{}.", larger,
                     counted(suggested, "gene"),
                     suggested == cap || suggested == std::ssize(fit.order)
                         ? ""
                         : fmt::format("; to get it, fit with ⟦top={}⟧", suggested));
}

// Returns some sentences about it.
std::string draw_ladder(Record& record, const FitSpec& spec, const Fit& fit, OutcomeKind outcome) {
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
         on_suggestion(spec, fit, outcome);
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
  std::string sentences = draw_ladder(record, spec, fit, cohort.outcome.kind);
  sentences += write_sets(record, details, fit, cohort);
  return sentences + write_path(record, details, fit, cohort);
}

}  // namespace cosift
