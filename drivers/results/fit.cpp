#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"
#include "drivers/results/heat_maps.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

void show_genes(Console& console, const Fit& fit, const Cohort& cohort) {
  const bool has_classes = cohort.outcome == Outcome::classes;
  // A response's weights are in its own unit, which may be of any size.
  const auto figure = [&](double value) {
    if (std::isnan(value)) return std::string("-");
    return has_classes ? fmt::format("{:.3f}", value) : fmt::format("{:#.3g}", value);
  };
  std::vector<Names> table;
  const auto add = [&](std::string gene, std::string target, std::string weight, std::string error,
                       std::string ratio) {
    Names& row = table.emplace_back(Names{std::move(gene)});
    if (has_classes) row.push_back(std::move(target));
    row.push_back(std::move(weight));
    if (!fit.ladder) row.push_back(std::move(error));
    if (cohort.outcome == Outcome::survival) row.push_back(std::move(ratio));
  };
  add("gene", "class", "std_weight", "std_error", "hazard_ratio");
  for (const LogOdds& part : fit.model.parts) {
    for (const Term& term : first_of(part.terms, fit.model.parts.size() == 1 ? 10 : 3)) {
      add(cohort.gene_name(term.feature), cohort.class_name(part.target), figure(term.std_weight),
          figure(term.std_error), fmt::format("{:.3f}", std::exp(term.std_weight)));
    }
  }
  if (table.size() > 1) console.say("The strongest:\n" + aligned_table(table, has_classes ? 2 : 1));
}

// Returns a sentence about it.
std::string write_ladder(Record& record, Json& details, const Ladder& ladder, Outcome outcome) {
  details.update({{"gain", ladder.gain}, {"suggested_size", ladder.suggested_size}});
  const Names metrics = metrics_for(outcome);
  Table& table = record.table(
      "ladder",
      concatenated(concatenated({"size", "loss", "slope", "weight"}, metrics), {"level"}));
  for (const Rung& rung : ladder.rungs) {
    std::vector<Cell> row{real(rung.size), rung.loss, rung.slope, rung.weight};
    for (const std::string& name : metrics)
      row.emplace_back(rung.metrics.contains(name) ? rung.metrics.at(name) : NAN);
    row.emplace_back(rung.level);
    table.add_row(row);
    record.table("ladder_curve", {"size", "loss", "weight", "role", "null_loss"})
        .add(rung.size, rung.loss, rung.weight,
             rung.size == ladder.suggested_size ? "suggested"
             : rung.weight > 0                  ? "used"
                                                : "other",
             ladder.null_loss());
  }
  table.write_tsv(record.folder.file("ladder.tsv"));
  if (!ladder.found_signal()) return " It found no signal.";
  return fmt::format(" The smallest panel that does about as well as the best has {}.",
                     counted(ladder.suggested_size, "gene"));
}

// A sentence on why there are fewer genes than --top allows, if there are.
std::string on_unused_room(const FitSpec& spec, const Ladder& ladder, Index genes) {
  const Index cap = std::min(spec.recipe.top.value_or(0), ladder.rungs.front().size);
  if (genes == 0 || genes >= cap) return "";
  return fmt::format(
      " Up to {0} were allowed, but this smaller panel did better on held-out samples; for exactly "
      "{0} genes, use --param rung={0}.",
      cap);
}

void record_fixed_terms(Json& details, const FitSpec& spec, const StoredModel& stored,
                        const Cohort& cohort) {
  for (const LogOdds& part : stored.model.parts) {
    const std::string target = cohort.class_name(part.target);
    details["intercepts"][target] = part.intercept;
    if (spec.recipe.calibrate)
      details["calibration"][target] = {{"slope", part.calibration.slope},
                                        {"offset", part.calibration.offset}};
  }
}

}  // namespace

void write_fit(Record& record, const FitSpec& spec, const FitResult& result, const Cohort& cohort,
               const StoredModel& stored) {
  const Fit& fit = result.fit;
  write_model(record.folder.file("model.h5"), stored);
  ResultEntry& entry = record.summary.results.emplace_back(
      entry_for(spec.setting, fit.converged, {{"selected", stored.features.size()}}));
  record_fixed_terms(entry.details, spec, stored, cohort);
  std::string sentence = fmt::format(
      "{} selected {}{}.", stored.method, counted(std::ssize(stored.features), "gene"),
      fit.order.empty() ? "" : ", led by " + list_names(cohort.gene_names(first_of(fit.order, 3))));
  if (fit.ladder && !fit.ladder->rungs.empty())
    sentence += on_unused_room(spec, *fit.ladder, std::ssize(fit.order)) +
                write_ladder(record, entry.details, *fit.ladder, cohort.outcome);
  sentence += write_sets(record, entry.details, fit, cohort);
  sentence += write_path(record, entry.details, fit, cohort);
  if (const Calling calling = fit.model.calling; calling.has_threshold()) {
    record.note_threshold(entry, calling.threshold);
    sentence += fmt::format(" It calls {} from a probability of {:.3g}.",
                            cohort.classes[cohort.positive], calling.threshold);
  }
  record.conclude(sentence);
  if (inclusion_of(fit, 0) == nullptr) show_genes(record.console, fit, cohort);
  write_features(record, result, cohort, stored.method);
  write_markers(record, result, cohort);
  write_covariates(record, entry.details, result, stored.covariates, cohort);
  draw_heat_maps(record, stored.method, result.profile, cohort);
}

}  // namespace cosift
