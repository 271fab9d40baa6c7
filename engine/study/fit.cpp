#include "engine/study/fit.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/evaluate/typicality.h"
#include "engine/models/sample_groups.h"

namespace cosift {
namespace {

constexpr Index few_samples = 5;

// Strongest first, if there are several parts.
std::vector<Indices> genes_by_class(const LinearModel& model) {
  std::vector<Indices> genes;
  if (model.parts.size() == 1) return genes;
  genes.reserve(model.parts.size());
  for (const LinearPredictor& part : model.parts) genes.push_back(each(part.terms, &Term::feature));
  return genes;
}

bool has_inner_folds(const FitSpec& spec) {
  return spec.setting.has_inner_folds() || spec.recipe.has_inner_folds();
}

// Of settings that a fit on this cohort does not use, or whose assumptions it breaks.
Names cautions(const FitSpec& spec, const Cohort& cohort) {
  Names warnings = ignored_by({&spec.setting, 1}, cohort);
  if (const auto own = spec.setting.method->cautions) add_warnings(warnings, own(cohort));
  return warnings;
}

Names warnings_of_left_out(const Fit& fit, const Preparation& preparation, const Cohort& cohort) {
  const Indices used = fit.model.features();
  const Indices& first = preparation.first_duplicate;
  Indices lacking;
  std::ranges::set_difference(preparation.included,
                              first.empty() ? used : sorted(pick(first, used)),
                              std::back_inserter(lacking));
  if (lacking.empty()) return {};
  return {fmt::format(
      "the model lacks {} of ⟦include⟧, since {}: {}.", counted(std::ssize(lacking), "gene"),
      used.empty() ? "it has no gene at all" : "a gene that is constant can get no weight",
      list_names(cohort.gene_names(lacking)))};
}

}  // namespace

Names review(const FitSpec& spec) {
  return review({&spec.setting, 1}, spec.recipe);
}

StudyPlan plan_of(const FitSpec& spec, const Cohort& cohort) {
  StudyPlan plan{.warnings = review(spec)};
  plan.notes = check_learning({&spec.setting, 1}, spec.recipe, cohort);
  spec.setting.method->require_sample_count(cohort.samples);
  add_warnings(plan.warnings, cautions(spec, cohort));
  if (const Index groups = std::ssize(distinct(cohort.outcome.groups));
      groups < std::ssize(cohort.outcome.groups) && spec.describe_genes)
    plan.notes.push_back(fmt::format(
        "The p-values count the {} as independent, and not the {} samples.{}",
        counted(groups, "group"), cohort.samples,
        groups < least_groups ? " So few groups can show little, and give no interval." : ""));
  if (spec.seed != FitSpec().seed && !has_inner_folds(spec) &&
      !spec.setting.method->is_unsupervised())
    plan.notes.push_back(fmt::format("{} is not random here, so ⟦seed⟧ does not change the model.",
                                     spec.setting.method->name));
  if (cohort.outcome.kind == OutcomeKind::survival &&
      cohort.outcome.event_count() < 2 * few_samples) {
    plan.warnings.push_back(fmt::format("{} has only {}: the genes will be unreliable.",
                                        cohort.outcome_name,
                                        counted(cohort.outcome.event_count(), "event")));
  }
  add_warnings(plan.warnings, cohort.small_classes(few_samples, "its genes will be unreliable"));
  return plan;
}

FitResult run_fit(const FitSpec& spec, const Study& study) {
  FitResult result{.warnings = study.plan(spec).warnings};
  auto studies =
      StandardisedStudies::of(study.cohort.training_set(study.samples, spec.seed), spec.recipe);
  result.study_scales = std::move(studies.scales);
  TrainingSet& data = studies.training;
  data.is_described = spec.describe_genes;
  const auto fit = [&](const Control& control) {
    return fit_model(data, spec.setting, studies.recipe, control);
  };
  std::vector<TaskResult> done = study.results_of(
      {{.name = "fit", .run = fit, .revision = study.revision_of(*spec.setting.method)}});
  study.world.on_root([&] {
    result.fit = done[0].take<Fit>();
    note_convergence(result.warnings, spec.setting, result.fit.converged);
    add_warnings(result.warnings, spec.setting.method->warnings(result.fit, spec.setting.params,
                                                                spec.recipe.top, study.cohort));
    add_warnings(result.warnings,
                 warnings_of_left_out(result.fit, spec.recipe.preparation, study.cohort));
  });
  if (!spec.describe_genes) return result;
  study.on_first_team(data, studies.recipe.preparation, [&](const TrainingSet& ready) {
    result.profile = GeneProfile::of(ready, ready.samples.comm.from_root(result.fit.order),
                                     genes_by_class(result.fit.model));
    result.fit.model.typicality = learn_typicality(result.fit.model, data);
    result.differences = gene_tests(ready);
    if (ready.covariates.empty()) return;
    result.covariates_alone = effects_alone(ready);
    if (ready.samples.comm.from_root(study.cohort.has_own_covariates())) {
      TrainingSet bare = ready.with_features({});
      bare.is_described = false;
      result.without_genes = fit_model(bare, covariates_alone(), {.balance = spec.recipe.balance},
                                       {.stop = study.stop})
                                 .model;
    }
    const bool has_panel_total = ready.samples.comm.from_root(result.fit.model.panel_total > 0);
    result.covariates_with_genes = effects_with_genes(
        has_panel_total ? on_panel_of(result.fit.model, data, spec.recipe) : ready,
        without_adjustments(result.fit.model, ready, spec.recipe), result.covariates_alone,
        study.stop);
  });
  return result;
}

}  // namespace cosift
