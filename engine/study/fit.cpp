#include "engine/study/fit.h"

#include <algorithm>
#include <utility>

#include "engine/study/set_warnings.h"

namespace cosift {
namespace {

constexpr Index few_samples = 5;

// Strongest first, if there are several parts.
std::vector<Indices> genes_by_class(const LinearModel& model) {
  std::vector<Indices> genes;
  if (model.parts.size() == 1) return genes;
  genes.reserve(model.parts.size());
  for (const LogOdds& part : model.parts) genes.push_back(each(part.terms, &Term::feature));
  return genes;
}

// Puts each rung's metrics in the place of its predictions.
void score_rungs(Ladder& ladder, const TrainingSet& data) {
  const Truth truth{data.outcome, data.positive, std::exchange(ladder.labels, {}),
                    std::exchange(ladder.values, {})};
  const std::vector<int> fold_of = std::exchange(ladder.fold_of, {});
  for (Rung& rung : ladder.rungs)
    rung.metrics = scores_of(std::exchange(rung.held_out, {}), truth, fold_of).metrics;
}

bool signal_within(const Ladder& ladder, Index top) {
  return ladder.rungs.empty() || std::ranges::any_of(ladder.rungs, [&](const Rung& rung) {
           return rung.size <= top && ladder.null_loss() - rung.loss >= telling_loss;
         });
}

bool has_inner_folds(const FitSpec& spec) {
  return spec.setting.has_inner_folds() || spec.recipe.has_inner_folds();
}

// Of settings that a fit on this cohort does not use, or whose assumptions it breaks.
Names cautions(const FitSpec& spec, const Cohort& cohort) {
  Names warnings = ignored_by({&spec.setting, 1}, cohort);
  if (spec.setting.method->gives_sets) add_warnings(warnings, cautions_for_sets(cohort));
  if (!cohort.groups.empty() && !has_inner_folds(spec))
    warnings.push_back(fmt::format("{} has no inner folds here, and so ignores ⟦groups⟧.",
                                   spec.setting.method->name));
  return warnings;
}

Names warnings_about(const Fit& fit, const FitSpec& spec, const Cohort& cohort) {
  Names warnings;
  note_convergence(warnings, spec.setting, fit.converged);
  if (fit.ladder && !fit.ladder->found_signal()) {
    warnings.push_back(fmt::format(
        "no signal was found: no panel lowered the held-out loss by 2 (the gain is {:.1f}), so any "
        "genes that are listed may be noise.",
        fit.ladder->gain));
  }
  if (fit.ladder && fit.ladder->found_signal() && spec.recipe.top &&
      !signal_within(*fit.ladder, *spec.recipe.top)) {
    warnings.push_back(fmt::format(
        "no signal was found in panels of up to {}, though larger ones have one. Raise ⟦top⟧, or "
        "leave it out.",
        counted(*spec.recipe.top, "gene")));
  }
  if (spec.setting.method->gives_sets)
    return concatenated(warnings, warnings_about_sets(fit, spec.setting, cohort));
  for (const LogOdds& part : fit.model.parts) {
    if (!part.terms.empty()) continue;
    if (cohort.outcome != Outcome::classes) {
      warnings.push_back(fmt::format("no gene was selected: the model {}.",
                                     cohort.covariates.empty()
                                         ? "predicts the same for every sample"
                                         : "has the covariates alone"));
      continue;
    }
    warnings.push_back(fmt::format(
        "no gene was selected for class '{}': its model is the intercept {}.",
        cohort.classes[part.target], cohort.covariates.empty() ? "alone" : "and the covariates"));
  }
  return warnings;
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
  if (distinct(cohort.groups).size() < cohort.groups.size())
    plan.notes.emplace_back(
        "Standard errors and p-values take the samples of a group as independent, and so are too "
        "small.");
  if (spec.seed != FitSpec().seed && !has_inner_folds(spec) &&
      !spec.setting.method->is_unsupervised())
    plan.notes.push_back(fmt::format("{} is not random here, so ⟦seed⟧ does not change the model.",
                                     spec.setting.method->name));
  if (cohort.outcome == Outcome::survival && cohort.events() < 2 * few_samples) {
    plan.warnings.push_back(fmt::format("{} has only {}: the genes will be unreliable.",
                                        cohort.outcome_name, counted(cohort.events(), "event")));
  }
  add_warnings(plan.warnings, cohort.small_classes(few_samples, "its genes will be unreliable"));
  return plan;
}

FitResult run_fit(const FitSpec& spec, const Study& study) {
  FitResult result{.warnings = study.plan(spec).warnings};
  TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  data.is_described = spec.describe_genes;
  data.references = study.world.from_root(spec.references);
  const auto fit = [&](const Control& control) {
    Fit fitted = fit_model(data, spec.setting, spec.recipe, control);
    if (fitted.ladder) score_rungs(*fitted.ladder, data);
    return fitted;
  };
  std::vector<TaskResult> done =
      study.results_of({{.name = "fit", .run = fit, .revision = spec.setting.method->revision}});
  study.world.on_root([&] {
    result.fit = done[0].take<Fit>();
    add_warnings(result.warnings, warnings_about(result.fit, spec, study.cohort));
  });
  if (!spec.describe_genes) return result;
  study.on_first_team(data, spec.recipe.preparation, [&](const TrainingSet& ready) {
    result.profile = GeneProfile::of(ready, ready.samples.comm.from_root(result.fit.order),
                                     genes_by_class(result.fit.model));
    result.differences = class_differences(ready);
    if (ready.covariates.empty()) return;
    result.covariates_alone = effects_alone(ready);
    result.covariates_with_genes =
        effects_with_genes(ready, without_adjustments(result.fit.model, ready, spec.recipe),
                           result.covariates_alone, study.stop);
  });
  return result;
}

}  // namespace cosift
