#include "engine/study/predict.h"

namespace cosift {

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort) {
  cohort.check();
  const LinearModel& model = spec.model;
  if (cohort.outcome.kind != model.outcome())
    throw input_error("the model is for another kind of outcome than the cohort has.");
  check_horizons(spec.horizons, model.outcome());
  check_calling(model.calling.has_threshold(), model.calling.least_probability, model.outcome(),
                model.classes);
  if (cohort.outcome.kind == OutcomeKind::classes &&
      std::ssize(cohort.outcome.classes) != model.classes) {
    throw input_error("the model has {} classes, and the cohort {}.", model.classes,
                      cohort.outcome.classes.size());
  }
  for (const LinearPredictor& part : model.parts) {
    require_within({0, std::max(model.classes - 1, 0)}, part.target,
                   "the class of each part of the model");
    if (part.covariate_weights.size() == cohort.covariates.size()) continue;
    throw input_error("the model has {}, and the cohort {}.",
                      counted(std::ssize(part.covariate_weights), "covariate"),
                      cohort.covariates.size());
  }
  const std::vector<double>& times = model.baseline.times;
  StudyPlan plan{.warnings = late_horizons(spec.horizons, times.empty() ? 0 : times.back())};
  review(spec.transfer, model, cohort, plan.notes, plan.warnings);
  return plan;
}

PredictResult run_predict(const PredictSpec& spec, const Study& study) {
  PredictResult result{.warnings = study.plan(spec).warnings};
  const Cohort& cohort = study.cohort;
  Transferred scores = transferred(spec.transfer, spec.model, cohort, study.samples);
  result.fit = scores.fit;
  add_warnings(result.warnings, scores.warnings);
  make_calls(scores.predictions, spec.model);
  const PredictionTable& table = result.predictions =
      scores.predictions.gathered(study.samples.comm);
  study.world.on_root([&] {
    result.survival.classes = static_cast<int>(spec.horizons.size());
    for (const double risk : table.values)
      add_survival(result.survival, spec.model, risk, spec.horizons);
    const Indices known = cohort.outcome.known();
    if (known.empty()) return;
    const PredictionTable scored = rows_of(table, known);
    const Outcome truth = cohort.outcome.subset(known);
    result.assessment =
        Assessment::of(scores_of(scored, truth),
                       truth.kind == OutcomeKind::classes ? confusion_matrix(scored, truth.labels)
                                                          : std::vector<Indices>(),
                       cohort, scored);
  });
  return result;
}

}  // namespace cosift
