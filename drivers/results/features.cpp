#include <algorithm>
#include <cmath>
#include <span>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// The columns that a method adds to features.tsv.
Names own_columns(const Fit& fit) {
  Names names = fit.tables.contains("features") ? fit.tables.at("features").header : Names();
  std::erase_if(names,
                [](const std::string& name) { return name == "class" || name == "feature"; });
  return names;
}

// A part's terms; or the rows of the method's own list, which may have genes without a weight.
std::vector<Term> listed_terms(const Fit& fit, Index part, const Indices& rows, Index columns) {
  if (!fit.tables.contains("features")) return fit.model.parts[part].terms;
  const Indices order = converted<Index>(pick(fit.column("features", "feature"), rows));
  const std::vector<std::int32_t> places = places_among(order, columns);
  std::vector<Term> terms;
  terms.reserve(order.size());
  for (const Index feature : order) terms.push_back({.feature = feature, .std_error = NAN});
  for (const Term& term : fit.model.parts[part].terms) terms.at(places[term.feature]) = term;
  return terms;
}

double difference_of(const FitResult& result, const LinearPredictor& part, const Term& term) {
  const auto& against_rest = result.differences.against_rest;
  return against_rest.empty() ? NAN : against_rest[part.target][term.feature];
}

// Also of a ladder without genes, so that its table has the usual columns.
bool has_limits(const Fit& fit) {
  return !fit.model.limits.empty() || std::ranges::count(own_columns(fit), "rung") > 0;
}

Names header_of(const FitResult& result, const Cohort& cohort) {
  Names header{"feature", "class",     "rank", "weight", "std_weight", "std_error",
               "group",   "statistic", "p",    "q",      "difference"};
  if (cohort.outcome.kind == OutcomeKind::survival) header.emplace_back("hazard_ratio");
  header = concatenated(header, own_columns(result.fit));
  if (!result.differences.by_class.empty())
    header.insert(header.end(), {"class_statistic", "class_p", "class_q"});
  if (!result.differences.adjusted.empty())
    header.insert(header.end(), {"adjusted_statistic", "adjusted_p", "adjusted_q"});
  if (has_limits(result.fit)) header.insert(header.end(), {"low", "high"});
  header.emplace_back("weight_std_error");
  return header;
}

void add_test(std::vector<Cell>& row, const ClassDifference& test) {
  for (const double value : {test.statistic, test.p, test.q}) row.emplace_back(value);
}

void draw_weights(Record& record, const FitResult& result, const Cohort& cohort) {
  constexpr std::size_t drawn_of_each = 30;
  const ClassDifferences& differences = result.differences;
  for (const LinearPredictor& part : result.fit.model.parts) {
    const auto& tests =
        differences.by_class.empty() ? differences.tests : differences.by_class[part.target];
    for (const Term& term :
         std::span(part.terms).first(std::min(part.terms.size(), drawn_of_each))) {
      record
          .table("weights",
                 {"class", "feature", "std_weight", "std_error", "difference", "evidence"})
          .add(cohort.class_name(part.target), cohort.gene_name(term.feature), term.std_weight,
               term.std_error, difference_of(result, part, term),
               -std::log10(tests[term.feature].p));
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
  const bool shows_limits = has_limits(fit);
  std::vector<std::vector<double>> own;
  for (const std::string& name : own_columns(fit)) own.push_back(fit.column("features", name));
  std::vector<Cell> row;
  for (Index k = 0; k < std::ssize(fit.model.parts); ++k) {
    const LinearPredictor& part = fit.model.parts[k];
    const std::string target = cohort.class_name(part.target);
    const Indices rows = rows_of_part(fit, "features", k);
    const std::vector<std::int32_t> in_model =
        places_among(each(part.terms, &Term::feature), columns);
    Index rank = 0;
    for (const Term& term : listed_terms(fit, k, rows, columns)) {
      const Index j = term.feature;
      const std::string name = cohort.gene_name(j);
      row = {name, target, real(++rank), term.weight, term.std_weight, term.std_error, groups[j]};
      add_test(row, differences.tests[j]);
      row.emplace_back(difference_of(result, part, term));
      if (cohort.outcome.kind == OutcomeKind::survival) row.emplace_back(std::exp(term.std_weight));
      for (const std::vector<double>& column : own) row.emplace_back(column[rows[rank - 1]]);
      if (!differences.by_class.empty()) add_test(row, differences.by_class[k][j]);
      if (!differences.adjusted.empty()) add_test(row, differences.adjusted[k][j]);
      if (shows_limits) row.insert(row.end(), {limits[j].low, limits[j].high});
      row.emplace_back(term.std_error * term.weight / term.std_weight);
      table.add_row(row);
      if (in_model[j] >= 0) chosen.add(method, target, name, term.weight);
    }
  }
  table.write_tsv(record.folder.file("features.tsv"));
  draw_weights(record, result, cohort);
}

}  // namespace cosift
