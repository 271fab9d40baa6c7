#include "io/cohort/sites.h"

#include <algorithm>

#include "engine/base/error.h"
#include "io/source/labels.h"

namespace cosift {
namespace {

// Each value's position among the names, to which those are added that are not there.
std::vector<int> positions_among(Names& names, const Names& values) {
  Labels given = Labels::from_values(values);
  const Names known = names;
  std::vector<int> positions;
  for (const std::string& value : given.classes) {
    positions.push_back(find_class(known, value).value_or(static_cast<int>(names.size())));
    if (positions.back() == std::ssize(names)) names.push_back(value);
  }
  return pick(positions, converted<Index>(given.codes));
}

}  // namespace

Sites Sites::of(const InputFile& file, const Indices& rows, const std::string& strata_column,
                const std::string& study_column) {
  constexpr Index most_studies = 200;
  Sites sites{strata_column, study_column};
  if (!strata_column.empty())
    positions_among(sites.levels, complete_column(file, rows, strata_column, "⟦strata⟧"));
  if (2 * sites.levels.size() > rows.size()) {
    throw input_error(
        "⟦strata⟧ has {} levels in {} samples, and samples are compared only within a level. Give "
        "a column of categories, or use ⟦covariates⟧ for a number.",
        sites.levels.size(), rows.size());
  }
  if (study_column.empty()) return sites;
  positions_among(sites.studies, complete_column(file, rows, study_column, "⟦study-column⟧"));
  if (std::ssize(sites.studies) > most_studies ||
      std::ssize(sites.levels) > most_levels_in_a_study) {
    throw input_error(
        "⟦study-column⟧ takes at most {} studies, of at most {} strata, and '{}' has {}. Merge "
        "some.",
        most_studies, most_levels_in_a_study, study_column, sites.studies.size());
  }
  return sites;
}

std::vector<CovariateTerm> Sites::terms(OutcomeKind outcome) const {
  std::vector<CovariateTerm> terms;
  for (const std::string& study : outcome == OutcomeKind::survival ? Names() : studies)
    terms.push_back({study_column, study, CovariateTerm::Role::study});
  return terms;
}

void Sites::describe(Cohort& cohort, const InputFile& file, const Indices& rows,
                     const std::vector<CovariateTerm>& terms) const {
  Outcome& outcome = cohort.outcome;
  cohort.covariates = covariate_values(file, rows, terms);
  for (const CovariateTerm& term : terms) {
    cohort.covariate_names.push_back(term.name());
    if (term.role != CovariateTerm::Role::study && term.role != CovariateTerm::Role::offset &&
        !find_name(cohort.covariate_columns, term.column))
      cohort.covariate_columns.push_back(term.column);
  }
  cohort.covariate_levels = each(terms, &CovariateTerm::level);
  cohort.references = reference_levels(terms);
  cohort.has_offset = !terms.empty() && terms.back().role == CovariateTerm::Role::offset;
  cohort.level_names = levels;
  cohort.study_names = studies;
  if (!strata_column.empty())
    outcome.strata =
        positions_among(cohort.level_names, complete_column(file, rows, strata_column, "⟦strata⟧"));
  if (cohort.level_names.size() > levels.size()) {
    throw input_error(
        "column '{}' has the stratum '{}', and the model has a baseline hazard only for {}. "
        "Correct it, or leave those samples out with ⟦where⟧.",
        strata_column, cohort.level_names[levels.size()], list_names(levels));
  }
  if (study_column.empty()) return;
  const bool has_column =
      find_name(each(file.source().sample_columns, &Annotation::name), study_column).has_value();
  outcome.studies =
      positions_among(cohort.study_names,
                      has_column ? complete_column(file, rows, study_column, "⟦study-column⟧")
                                 : Names(rows.size(), fmt::format("(no column {})", study_column)));
  const Index first =
      std::ranges::find(terms, CovariateTerm::Role::study, &CovariateTerm::role) - terms.begin();
  cohort.study_terms = first < std::ssize(terms) ? std::ssize(studies) : 0;
  if (outcome.kind == OutcomeKind::survival) outcome.strata.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const int study = outcome.studies[i];
    if (outcome.kind == OutcomeKind::survival)
      outcome.strata[i] = stratum_in(study, outcome.strata[i]);
    if (study < cohort.study_terms) cohort.covariates[first + study][i] = 1;
  }
}

}  // namespace cosift
