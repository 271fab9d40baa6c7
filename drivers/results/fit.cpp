#include <algorithm>
#include <cmath>

#include "drivers/results/heat_maps.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

// A part's terms in the order of the table: a ladder's by its own ranking.
std::vector<Term> listed_terms(const Fit& fit, const LogOdds& part, Index columns) {
  if (!fit.ladder) return part.terms;
  const std::vector<std::int32_t> places = places_among(fit.order, columns);
  std::vector<Term> terms(part.terms.size());
  for (const Term& term : part.terms) terms.at(places[term.feature]) = term;
  return terms;
}

double difference_of(const FitResult& result, const LogOdds& part, const Term& term) {
  const auto& against_rest = result.differences.against_rest;
  return against_rest.empty() ? NAN : against_rest[part.target][term.feature];
}

void write_features(Record& record, const FitResult& result, const Cohort& cohort,
                    const std::string& method) {
  const auto& [fit, profile, differences, warnings] = result;
  const bool is_survival = cohort.outcome == Outcome::survival;
  Names header{"feature", "class",     "rank", "weight", "std_weight", "std_error",
               "group",   "statistic", "p",    "q",      "difference"};
  if (is_survival) header.emplace_back("hazard_ratio");
  if (fit.ladder) header.emplace_back("rung");
  Table& table = record.table("features", header);
  Table& chosen = record.chosen_genes(method);
  const Index columns = std::ssize(differences.tests);
  const std::vector<double> groups = profile.group_of_each(columns);
  for (const LogOdds& part : fit.model.parts) {
    const std::string target = cohort.class_name(part.target);
    Index rank = 0;
    for (const Term& term : listed_terms(fit, part, columns)) {
      const std::string name = cohort.gene_name(term.feature);
      const ClassDifference& test = differences.tests[term.feature];
      std::vector<Cell> row;
      row.reserve(header.size());
      row = {name,
             target,
             real(++rank),
             term.weight,
             term.std_weight,
             term.std_error,
             groups[term.feature],
             test.statistic,
             test.p,
             test.q,
             difference_of(result, part, term)};
      if (is_survival) row.emplace_back(std::exp(term.std_weight));
      if (fit.ladder) row.emplace_back(real(fit.ladder->rung_of[rank - 1]));
      table.add_row(std::move(row));
      chosen.add(method, target, name, term.weight);
    }
  }
  table.write_tsv(record.folder.file("features.tsv"));
}

void draw_weights(Record& record, const FitResult& result, const Cohort& cohort) {
  const std::vector<LogOdds>& parts = result.fit.model.parts;
  for (const LogOdds& part : parts) {
    for (const Term& term : first_of(part.terms, std::max<Index>(3, 30 / std::ssize(parts)))) {
      const std::string name = cohort.gene_name(term.feature);
      record.table("weights", {"feature", "std_weight", "std_error", "difference", "evidence"})
          .add(parts.size() > 1 ? fmt::format("{} ({})", name, cohort.classes[part.target]) : name,
               term.std_weight, term.std_error, difference_of(result, part, term),
               -std::log10(std::max(result.differences.tests[term.feature].p, 1e-300)));
    }
  }
}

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
  Table& table = record.table("ladder", concatenated({"size", "loss", "slope", "weight"}, metrics));
  for (const Rung& rung : ladder.rungs) {
    std::vector<Cell> row{real(rung.size), rung.loss, rung.slope, rung.weight};
    for (const std::string& name : metrics)
      row.emplace_back(rung.metrics.contains(name) ? rung.metrics.at(name) : NAN);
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

// Per unit of a number; of a level, against its covariate's first.
double hazard_ratio(const std::vector<CovariateTerm>& terms, const std::vector<double>& weights,
                    std::size_t term) {
  const auto first = std::ranges::find(terms, terms[term].column, &CovariateTerm::column);
  return std::exp(weights[term] - (first->level.empty() ? 0 : weights[first - terms.begin()]));
}

void record_fixed_terms(Json& details, const FitSpec& spec, const StoredModel& stored,
                        const Cohort& cohort) {
  for (const LogOdds& part : stored.model.parts) {
    const std::string target = cohort.class_name(part.target);
    details["intercepts"][target] = part.intercept;
    for (std::size_t c = 0; c < stored.covariates.size(); ++c) {
      const std::string name = stored.covariates[c].name();
      details["covariates"][target][name] = part.covariate_weights[c];
      if (cohort.outcome == Outcome::survival)
        details["hazard_ratios"][name] = hazard_ratio(stored.covariates, part.covariate_weights, c);
    }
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
    sentence += write_ladder(record, entry.details, *fit.ladder, cohort.outcome);
  record.conclude(sentence);
  if (fit.ladder && !fit.ladder->rungs.empty() && !fit.order.empty()) {
    const Index cap = std::min(spec.recipe.top.value_or(0), fit.ladder->rungs.front().size);
    if (std::ssize(fit.order) < cap)
      record.console.note(
          fmt::format("A smaller panel did better on held-out samples. For exactly {0} genes, use "
                      "--param rung={0}.",
                      cap));
  }
  show_genes(record.console, fit, cohort);
  write_features(record, result, cohort, stored.method);
  draw_weights(record, result, cohort);
  draw_heat_maps(record, result.profile, cohort);
}

}  // namespace cosift
