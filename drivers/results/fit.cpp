#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"
#include "drivers/results/heat_maps.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

void show_genes(Console& console, const Fit& fit, const Cohort& cohort) {
  const bool has_classes = cohort.outcome.kind == OutcomeKind::classes;
  // A response's weights are in its own unit, which may be of any size.
  const auto figure = [&](double value) {
    if (std::isnan(value)) return std::string("-");
    return has_classes ? fmt::format("{:.3f}", value) : fmt::format("{:#.3g}", value);
  };
  const bool has_errors = std::ranges::any_of(fit.model.parts, [](const LinearPredictor& part) {
    return !part.terms.empty() && !std::isnan(part.terms[0].std_error);
  });
  std::vector<Names> table;
  const auto add = [&](std::string gene, std::string target, std::string weight, std::string error,
                       std::string ratio) {
    Names& row = table.emplace_back(Names{std::move(gene)});
    if (has_classes) row.push_back(std::move(target));
    row.push_back(std::move(weight));
    if (has_errors) row.push_back(std::move(error));
    if (cohort.outcome.kind == OutcomeKind::survival) row.push_back(std::move(ratio));
  };
  add("gene", "class", "std_weight", "std_error", "hazard_ratio");
  for (const LinearPredictor& part : fit.model.parts) {
    for (const Term& term : first_of(part.terms, fit.model.parts.size() == 1 ? 10 : 3)) {
      add(cohort.gene_name(term.feature), cohort.class_name(part.target), figure(term.std_weight),
          figure(term.std_error), fmt::format("{:.3f}", std::exp(term.std_weight)));
    }
  }
  if (has_errors && distinct(cohort.outcome.groups).size() < cohort.outcome.groups.size())
    console.note(
        "A gene's std_error takes the samples of a group as independent, and so may be too small.");
  if (table.size() > 1) console.say("The strongest:\n" + aligned_table(table, has_classes ? 2 : 1));
}

void record_fixed_terms(Json& details, const FitSpec& spec, const StoredModel& stored,
                        const Cohort& cohort) {
  for (const LinearPredictor& part : stored.model.parts) {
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
      "{} {} {}{}.", stored.method,
      spec.setting.method->fits_panels() && std::ssize(stored.features) == cohort.genes &&
              cohort.genes > 1
          ? "kept all"
          : "selected",
      counted(std::ssize(stored.features), "gene"),
      fit.order.empty() ? "" : ", led by " + list_names(cohort.gene_names(first_of(fit.order, 3))));
  if (!fit.model.risk_cuts.empty()) entry.details["risk_cuts"] = fit.model.risk_cuts;
  add_figures(entry, fit.figures);
  sentence += write_method_tables(record, entry.details, spec, fit, cohort);
  if (const Calling calling = fit.model.calling; calling.has_threshold()) {
    record.note_threshold(entry, calling.threshold);
    sentence += fmt::format(" It calls {} from a probability of {:.3g}.",
                            cohort.outcome.classes[cohort.outcome.positive], calling.threshold);
  }
  if (stored.has_panel_totals) {
    entry.details["panel_total"] = stored.target_total;
    sentence += fmt::format(" The model takes {}, with totals over its own genes alone.",
                            formula_of(stored.transform, stored.target_total));
  }
  record.conclude(sentence);
  if (!fit.tables.contains("sets")) show_genes(record.console, fit, cohort);
  write_features(record, result, cohort, stored.method);
  write_markers(record, result, cohort);
  write_covariates(record, entry.details, result, cohort);
  write_signature(record, stored, cohort);
  draw_heat_maps(record, stored.method, result.profile, cohort);
}

}  // namespace cosift
