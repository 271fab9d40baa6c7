#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// The exponent of a weight, or the weight itself for a response.
struct Scale {
  std::string name;
  bool is_ratio;

  static Scale of(OutcomeKind outcome) {
    if (outcome == OutcomeKind::continuous) return {"effect", false};
    return {outcome == OutcomeKind::survival ? "hazard_ratio" : "odds_ratio", true};
  }
  double operator()(double weight) const { return is_ratio ? std::exp(weight) : weight; }
};

void say_effects(Console& console, const Table& table, const Scale& scale) {
  constexpr Index most_said = 20;
  const auto figure = [](const Cell& cell) {
    const double value = std::get<double>(cell);
    return std::isnan(value) ? "-" : fmt::format("{:.3g}", value);
  };
  std::vector<Names> said{{"covariate", "model", scale.name, "low", "high", "p"}};
  for (Index k = 0; k < std::min(table.size(), most_said); ++k) {
    const std::vector<Cell> row = table.row(k);
    said.push_back({cell_text(row[0]), cell_text(row[3])});
    for (std::size_t c = row.size() - 4; c < row.size(); ++c) said.back().push_back(figure(row[c]));
  }
  console.say("Covariates with 95% intervals, from covariates.tsv:\n" + aligned_table(said, 2));
}

}  // namespace

Indices reference_levels(const std::vector<CovariateTerm>& terms) {
  Indices references;
  for (const CovariateTerm& term : terms) {
    const auto first = std::ranges::find(terms, term.column, &CovariateTerm::column);
    references.push_back(term.level.empty() ? no_reference : first - terms.begin());
  }
  return references;
}

void write_covariates(Record& record, Json& details, const FitResult& result,
                      const std::vector<CovariateTerm>& terms, const Cohort& cohort) {
  if (terms.empty()) return;
  const LinearModel& model = result.fit.model;
  const Indices references = reference_levels(terms);
  const Scale scale = Scale::of(cohort.outcome.kind);
  Table& table = record.table("covariates", {"covariate", "reference", "class", "model", "weight",
                                             "std_error", scale.name, "low", "high", "p"});
  Names undetermined;
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const std::string target = cohort.class_name(model.parts[k].target);
    for (Index c = 0; c < std::ssize(terms); ++c) {
      const std::string name = terms[c].name();
      const CovariateEffect& with_genes = result.covariates_with_genes[k][c];
      const CovariateEffect& alone = result.covariates_alone[k][c];
      details["covariates"][target][name] = model.parts[k].covariate_weights[c];
      if (cohort.outcome.kind == OutcomeKind::survival)
        details["hazard_ratios"][name] = references[c] == c ? 1 : scale(with_genes.weight);
      if (references[c] == c) continue;
      const auto add = [&](const char* kind, const CovariateEffect& effect, bool has_scale) {
        table.add(name, references[c] == no_reference ? "" : terms[references[c]].level, target,
                  kind, effect.weight, effect.std_error, has_scale ? scale(effect.weight) : NAN,
                  scale(effect.low), scale(effect.high), effect.p);
      };
      // A softmax's weight is no log-odds against the rest.
      add("with genes", with_genes, model.link != Link::softmax);
      add("without genes", alone, true);
      if (std::isnan(alone.weight)) undetermined.push_back(name);
    }
  }
  table.write_tsv(record.folder.file("covariates.tsv"));
  if (model.parts.size() == 1) say_effects(record.console, table, scale);
  if (undetermined.empty()) return;
  record.console.warn(
      fmt::format("the samples do not determine the effect of {}: such a covariate is constant, "
                  "repeats others, "
                  "or has a level with only one outcome. Merge levels, or leave it out.",
                  list_names(distinct(undetermined), 5)));
}

}  // namespace cosift
