#include "engine/study/predict.h"

#include <span>

namespace cosift {

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort) {
  cohort.check();
  const LinearModel& model = spec.model;
  if (std::ssize(cohort.classes) != model.classes) {
    throw input_error("the model has {} classes, and the cohort {}.", model.classes,
                      cohort.classes.size());
  }
  for (const LogOdds& part : model.parts) {
    require_within({0, std::max(model.classes - 1, 0)}, part.target,
                   "the class of each part of the model");
    if (part.covariate_weights.size() == cohort.covariates.size()) continue;
    throw input_error("the model has {}, and the cohort {}.",
                      counted(std::ssize(part.covariate_weights), "covariate"),
                      cohort.covariates.size());
  }
  return {};
}

PredictResult run_predict(const PredictSpec& spec, const Study& study) {
  PredictResult result{.warnings = study.plan(spec).warnings};
  const Cohort& cohort = study.cohort;
  const Index columns = study.samples.matrix.columns();
  for (const Index feature : spec.model.features()) {
    if (feature >= 0 && feature < columns) continue;
    throw input_error("the model uses column {}, and the matrix has {}. Give it the same genes.",
                      feature, counted(columns, "column"));
  }
  ClassTable& table = result.predictions = log_probabilities(
      spec.model, study.samples, cohort.training_set(study.samples, 0).covariates);
  table.values = study.samples.comm.gather(std::span(table.values));
  study.world.on_root([&] {
    const Indices known = cohort.known();
    if (known.empty()) return;
    const ClassTable scored = rows_of(table, known);
    const std::vector<int> labels = pick(cohort.labels, known);
    result.assessment = Assessment::of(classification_scores(scored, labels, cohort.positive),
                                       confusion_matrix(scored, labels), cohort);
  });
  return result;
}

}  // namespace cosift
