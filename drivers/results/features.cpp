#include <algorithm>
#include <cmath>
#include <span>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// A part's rows: a ladder's by its own ranking, and susie's with the likely genes outside its sets.
std::vector<Term> listed_terms(const Fit& fit, std::size_t k, Index columns) {
  const LogOdds& part = fit.model.parts[k];
  const Inclusion* inclusion = inclusion_of(fit, k);
  if (!fit.ladder && inclusion == nullptr) return part.terms;
  const Indices& order = inclusion != nullptr ? inclusion->features : fit.order;
  const std::vector<std::int32_t> places = places_among(order, columns);
  std::vector<Term> terms;
  terms.reserve(order.size());
  for (const Index feature : order) terms.push_back({.feature = feature, .std_error = NAN});
  for (const Term& term : part.terms) terms.at(places[term.feature]) = term;
  return terms;
}

double difference_of(const FitResult& result, const LogOdds& part, const Term& term) {
  const auto& against_rest = result.differences.against_rest;
  return against_rest.empty() ? NAN : against_rest[part.target][term.feature];
}

// For each column of the input, the first set that holds it, from 1.
std::vector<double> set_of_each(const Inclusion* inclusion, Index columns) {
  if (inclusion == nullptr) return {};
  std::vector<double> numbers(columns, NAN);
  for (Index set = std::ssize(inclusion->sets); set > 0; --set) {
    for (const Index feature : inclusion->sets[set - 1].features) numbers[feature] = real(set);
  }
  return numbers;
}

Names header_of(const FitResult& result, const Cohort& cohort) {
  Names header{"feature", "class",     "rank", "weight", "std_weight", "std_error",
               "group",   "statistic", "p",    "q",      "difference"};
  if (cohort.outcome == Outcome::survival) header.emplace_back("hazard_ratio");
  if (result.fit.ladder) header.emplace_back("rung");
  if (inclusion_of(result.fit, 0) != nullptr) header.insert(header.end(), {"pip", "set"});
  if (!result.differences.by_class.empty())
    header.insert(header.end(), {"class_statistic", "class_p", "class_q"});
  if (!result.differences.adjusted.empty())
    header.insert(header.end(), {"adjusted_statistic", "adjusted_p", "adjusted_q"});
  if (result.fit.ladder) header.insert(header.end(), {"low", "high"});
  return header;
}

void add_test(std::vector<Cell>& row, const ClassDifference& test) {
  for (const double value : {test.statistic, test.p, test.q}) row.emplace_back(value);
}

void draw_weights(Record& record, const FitResult& result, const Cohort& cohort) {
  constexpr std::size_t drawn_of_each = 30;
  const ClassDifferences& differences = result.differences;
  for (const LogOdds& part : result.fit.model.parts) {
    const auto& tests =
        differences.by_class.empty() ? differences.tests : differences.by_class[part.target];
    for (const Term& term :
         std::span(part.terms).first(std::min(part.terms.size(), drawn_of_each))) {
      record
          .table("weights",
                 {"class", "feature", "std_weight", "std_error", "difference", "evidence"})
          .add(cohort.class_name(part.target), cohort.gene_name(term.feature), term.std_weight,
               term.std_error, difference_of(result, part, term),
               -std::log10(std::max(tests[term.feature].p, 1e-300)));
    }
  }
}

}  // namespace

void write_features(Record& record, const FitResult& result, const Cohort& cohort,
                    const std::string& method) {
  const Fit& fit = result.fit;
  const ClassDifferences& differences = result.differences;
  Table& table = record.table("features", header_of(result, cohort));
  Table& chosen = record.chosen_genes(method);
  const Index columns = std::ssize(differences.tests);
  const std::vector<double> groups = result.profile.group_of_each(columns);
  const std::vector<Limits> limits = fit.model.limits_by_column(columns);
  std::vector<Cell> row;
  for (std::size_t k = 0; k < fit.model.parts.size(); ++k) {
    const LogOdds& part = fit.model.parts[k];
    const std::string target = cohort.class_name(part.target);
    const Inclusion* inclusion = inclusion_of(fit, k);
    const std::vector<double> sets = set_of_each(inclusion, columns);
    Index rank = 0;
    for (const Term& term : listed_terms(fit, k, columns)) {
      const Index j = term.feature;
      const std::string name = cohort.gene_name(j);
      row = {name, target, real(++rank), term.weight, term.std_weight, term.std_error, groups[j]};
      add_test(row, differences.tests[j]);
      row.emplace_back(difference_of(result, part, term));
      if (cohort.outcome == Outcome::survival) row.emplace_back(std::exp(term.std_weight));
      if (fit.ladder) row.emplace_back(real(fit.ladder->rung_of[rank - 1]));
      if (inclusion != nullptr)
        row.insert(row.end(), {inclusion->probabilities[rank - 1], sets[j]});
      if (!differences.by_class.empty()) add_test(row, differences.by_class[k][j]);
      if (!differences.adjusted.empty()) add_test(row, differences.adjusted[k][j]);
      if (fit.ladder) row.insert(row.end(), {limits[j].low, limits[j].high});
      table.add_row(row);
      if (inclusion == nullptr || !std::isnan(sets[j]))
        chosen.add(method, target, name, term.weight);
    }
  }
  table.write_tsv(record.folder.file("features.tsv"));
  draw_weights(record, result, cohort);
}

}  // namespace cosift
