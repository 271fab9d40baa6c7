#include "engine/study/fit.h"

namespace cosift {
namespace {

constexpr Index few_samples = 5;

Names warnings_about(const Fit& fit, const FitSpec& spec, const Cohort& cohort) {
  Names warnings;
  note_convergence(warnings, spec.setting, fit.converged);
  for (const LogOdds& part : fit.model.parts) {
    if (!part.terms.empty()) continue;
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
  cohort.check_learnable();
  spec.setting.method->require_sample_count(cohort.samples);
  add_warnings(plan.warnings, cohort.small_classes(few_samples, "its genes will be unreliable"));
  return plan;
}

FitResult run_fit(const FitSpec& spec, const Study& study) {
  FitResult result{.warnings = study.plan(spec).warnings};
  const TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  const auto fit = [&](const Control& control) {
    return fit_model(data, spec.setting, spec.recipe, control);
  };
  std::vector<TaskResult> done = study.run_tasks({{"fit", fit}});
  study.world.on_root([&] {
    result.fit = done[0].take<Fit>();
    add_warnings(result.warnings, warnings_about(result.fit, spec, study.cohort));
  });
  if (!spec.describe_genes) return result;
  study.on_first_team(data, spec.recipe.preparation, [&](const TrainingSet& prepared) {
    result.profile = GeneProfile::of(prepared, prepared.samples.comm.from_root(result.fit.order));
    result.differences = class_differences(prepared);
  });
  return result;
}

}  // namespace cosift
