#include <algorithm>
#include <cmath>

#include "drivers/results/heat_maps.h"
#include "drivers/results/views.h"

namespace cosift {
namespace {

void write_features(Record& record, const FitResult& result, const Cohort& cohort,
                    const std::string& method) {
  const auto& [fit, profile, differences, warnings] = result;
  const Index drawn = std::max<Index>(3, 30 / std::ssize(fit.model.parts));
  Table& table =
      record.table("features", {"feature", "class", "rank", "weight", "std_weight", "std_error",
                                "group", "statistic", "p", "q", "difference"});
  Table& chosen = record.chosen_genes(method);
  for (const LogOdds& part : fit.model.parts) {
    const std::string& target = cohort.classes[part.target];
    Index rank = 0;
    for (const Term& term : part.terms) {
      const std::string name = cohort.gene_name(term.feature);
      const ClassDifference& test = differences.tests[term.feature];
      const double difference = differences.against_rest[part.target][term.feature];
      table.add(name, target, ++rank, term.weight, term.std_weight, term.std_error,
                profile.group_of(term.feature), test.statistic, test.p, test.q, difference);
      chosen.add(method, target, name, term.weight);
      if (rank > drawn) continue;
      record.table("weights", {"feature", "std_weight", "std_error", "difference", "evidence"})
          .add(fit.model.parts.size() > 1 ? fmt::format("{} ({})", name, target) : name,
               term.std_weight, term.std_error, difference, -std::log10(std::max(test.p, 1e-300)));
    }
  }
  table.write_tsv(record.folder.file("features.tsv"));
}

void show_genes(Console& console, const StoredModel& stored) {
  const Index shown = stored.model.parts.size() == 1 ? 10 : 3;
  std::vector<Names> table{{"gene", "class", "std_weight", "std_error"}};
  for (const LogOdds& part : stored.model.parts) {
    for (const Term& term : first_of(part.terms, shown)) {
      table.push_back({stored.features[term.feature], stored.classes[part.target],
                       fmt::format("{:.3f}", term.std_weight),
                       std::isnan(term.std_error) ? "-" : fmt::format("{:.3f}", term.std_error)});
    }
  }
  if (table.size() > 1) console.say("The strongest:\n" + aligned_table(table, 2));
}

}  // namespace

void write_fit(Record& record, const FitSpec& spec, const FitResult& result, const Cohort& cohort,
               const StoredModel& stored) {
  const Fit& fit = result.fit;
  write_model(record.folder.file("model.h5"), stored);
  Json& details = record.summary.results
                      .emplace_back(entry_for(spec.setting, fit.converged,
                                              {{"selected", stored.features.size()}}))
                      .details;
  for (const LogOdds& part : fit.model.parts) {
    const std::string& target = stored.classes[part.target];
    details["intercepts"][target] = part.intercept;
    for (std::size_t c = 0; c < stored.covariates.size(); ++c)
      details["covariates"][target][stored.covariates[c].name()] = part.covariate_weights[c];
    if (spec.recipe.calibrate)
      details["calibration"][target] = {{"slope", part.calibration.slope},
                                        {"offset", part.calibration.offset}};
  }
  record.conclude(fmt::format(
      "{} selected {}{}.", stored.method, counted(std::ssize(stored.features), "gene"),
      fit.order.empty() ? ""
                        : ", led by " + list_names(cohort.gene_names(first_of(fit.order, 3)))));
  show_genes(record.console, stored);
  write_features(record, result, cohort, stored.method);
  draw_heat_maps(record, result.profile, cohort);
}

}  // namespace cosift
