#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

void say_effects(Console& console, const Table& table, const EffectScale& scale) {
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

EffectScale EffectScale::of(OutcomeKind outcome) {
  if (outcome == OutcomeKind::continuous) return {"effect", false};
  return {outcome == OutcomeKind::survival ? "hazard_ratio" : "odds_ratio", true};
}

void EffectScale::add_row(Record& record, const Names& labels, const CovariateEffect& effect,
                          bool has_ratio) const {
  const EffectScale& scale = *this;
  record
      .table("covariates", {"covariate", "reference", "class", "model", "weight", "std_error", name,
                            "low", "high", "p"})
      .add(labels[0], labels[1], labels[2], labels[3], effect.weight, effect.std_error,
           has_ratio ? scale(effect.weight) : NAN, scale(effect.low), scale(effect.high), effect.p);
}

std::vector<std::pair<Index, std::string>> listed_covariates(const Cohort& cohort) {
  std::vector<std::pair<Index, std::string>> listed;
  for (Index c = 0; c < std::ssize(cohort.references) - (cohort.has_offset ? 1 : 0); ++c) {
    const Index reference = cohort.references[c];
    if (reference != c)
      listed.emplace_back(c, reference == no_reference ? "" : cohort.covariate_levels[reference]);
  }
  return listed;
}

void write_covariates(Record& record, Json& details, const FitResult& result,
                      const Cohort& cohort) {
  const LinearModel& model = result.fit.model;
  const Names& names = cohort.covariate_names;
  const EffectScale scale = EffectScale::of(cohort.outcome.kind);
  Names undetermined;
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const std::string target = cohort.class_name(model.parts[k].target);
    for (Index c = 0; c < std::ssize(names); ++c) {
      details["covariates"][target][names[c]] = model.parts[k].covariate_weights[c];
      if (cohort.outcome.kind == OutcomeKind::survival)
        details["hazard_ratios"][names[c]] =
            cohort.references[c] == c ? 1 : scale(result.covariates_with_genes[k][c].weight);
    }
    for (const auto& [c, reference] : listed_covariates(cohort)) {
      // A softmax's weight is no log-odds against the rest.
      scale.add_row(record, {names[c], reference, target, "with genes"},
                    result.covariates_with_genes[k][c], model.link != Link::softmax);
      scale.add_row(record, {names[c], reference, target, "without genes"},
                    result.covariates_alone[k][c]);
      if (std::isnan(result.covariates_alone[k][c].weight)) undetermined.push_back(names[c]);
    }
  }
  if (!record.tables.contains("covariates")) return;
  const Table& table = record.tables.at("covariates");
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
