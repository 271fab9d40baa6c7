#include "engine/study/predict.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/checks/early_horizons.h"
#include "engine/checks/unmeasured.h"

namespace cosift {
namespace {

// For each of this rank's samples.
std::vector<int> emptiness_of(const PredictSpec& spec, const Samples& samples) {
  std::vector<int> is_empty(samples.local_count());
  if (spec.empty) {
    for (const Index i : *spec.empty) is_empty[i] = 1;
  } else if (are_zeros_a_failure(spec.transfer.profile, samples.matrix.columns())) {
    for (Index i = 0; i < samples.local_count(); ++i)
      is_empty[i] = is_blank_row(samples.matrix, samples.rows[i]) ? 1 : 0;
  }
  return is_empty;
}

Indices flagged_as(const std::vector<int>& flags, int flag) {
  return where(std::ssize(flags), [&](Index i) { return flags[i] == flag; });
}

PredictionTable with_empty_rows(const PredictionTable& table, const std::vector<int>& is_empty) {
  PredictionTable all{table.classes, {}};
  const std::vector<double> nothing(table.classes, NAN);
  Index next = 0;
  for (const int flag : is_empty) {
    all.append(flag == 0 ? table.of(next) : std::span(nothing));
    if (!table.typicality.empty())
      all.typicality.push_back(flag == 0 ? table.typicality[next] : NAN);
    all.calls.push_back(flag == 0 ? table.call(next++) : no_call);
  }
  return all;
}

std::optional<Assessment> assessment_of(const PredictionTable& table, const Cohort& cohort) {
  const Indices known = cohort.outcome.known();
  if (known.empty()) return std::nullopt;
  const PredictionTable scored = rows_of(table, known);
  const Outcome truth = cohort.outcome.subset(known);
  return Assessment::of(scores_of(scored, truth),
                        truth.kind == OutcomeKind::classes ? confusion_matrix(scored, truth.labels)
                                                           : std::vector<Indices>(),
                        cohort, scored);
}

}  // namespace

StudyPlan plan_of(const PredictSpec& spec, const Cohort& cohort) {
  cohort.check();
  const LinearModel& model = spec.model;
  if (cohort.outcome.kind != model.outcome())
    throw input_error("the model is for another kind of outcome than the cohort has.");
  check_horizons(spec.horizons, model.outcome());
  check_calling(model.calling.has_threshold(), model.calling.least_probability, model.outcome(),
                model.classes);
  if (model.calling.withholds_atypical) {
    require_classes_for_typicality(model.classes);
    if (!model.typicality.is_learned()) {
      throw input_error(
          "⟦unassigned=atypical⟧ needs to know what the classes look like, and this model is from "
          "an earlier release. Run ⟦fit⟧ again.");
    }
  }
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
  const Communicator& comm = study.samples.comm;
  const std::vector<int> mine_empty = emptiness_of(spec, study.samples);
  const std::vector<int> is_empty = comm.gather(std::span(mine_empty));
  result.predicted = flagged_as(is_empty, 0);
  const Cohort cohort = study.cohort.subset(result.predicted);
  Transfer transfer = spec.transfer;
  if (!transfer.batches.empty()) transfer.batches = pick(transfer.batches, result.predicted);

  Transferred scores =
      transferred(transfer, spec.model, cohort, study.samples.subset(flagged_as(mine_empty, 0)));
  result.fit = scores.fit;
  add_warnings(result.warnings, scores.warnings);
  make_calls(scores.predictions, spec.model);
  result.predictions = scores.predictions.gathered(comm);
  study.world.on_root([&] {
    result.findings = concatenated(std::move(scores.findings),
                                   early_horizons(spec.horizons, spec.model.baseline.times));
    result.assessment = assessment_of(result.predictions, cohort);
    if (const Indices empty = flagged_as(is_empty, 1); !empty.empty()) {
      result.findings.push_back(no_call_for_empty(study.cohort, empty));
      result.predictions = with_empty_rows(result.predictions, is_empty);
    }
    result.survival.classes = static_cast<int>(spec.horizons.size());
    for (const double risk : result.predictions.values)
      add_survival(result.survival, spec.model, risk, spec.horizons);
  });
  return result;
}

}  // namespace cosift
