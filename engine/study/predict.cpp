#include "engine/study/predict.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/checks/early_horizons.h"
#include "engine/checks/unmeasured.h"
#include "engine/evaluate/horizons.h"
#include "engine/models/rescaling.h"
#include "engine/study/sites.h"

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
    if (table.classes > 1 || !table.calls.empty())
      all.calls.push_back(flag == 0 ? table.call(next) : no_call);
    next += flag == 0 ? 1 : 0;
  }
  return all;
}

PredictionTable survival_of(const PredictionTable& risks, const LinearModel& model,
                            const Outcome& outcome, const std::vector<double>& horizons) {
  PredictionTable survival{static_cast<int>(horizons.size()), {}};
  for (Index i = 0; i < risks.samples(); ++i)
    add_survival(survival, model, risks.values[i], outcome, i, horizons);
  return survival;
}

// Also gives the scores that another model's can be compared with.
std::pair<Assessment, Scores> assessed(const PredictionTable& table, const LinearModel& model,
                                       const Cohort& all, const std::vector<double>& asked) {
  const Cohort cohort = all.subset(all.outcome.known());
  const Outcome& truth = cohort.outcome;
  const PredictionTable scored = rows_of(table, all.outcome.known());
  const std::vector<double> horizons = scored_horizons(asked, truth);
  const Forecast forecast{&scored, survival_of(scored, model, truth, horizons)};
  const Scores scores = scores_of(scored, truth);
  Assessment assessment =
      Assessment::of(scores,
                     truth.kind == OutcomeKind::classes ? confusion_matrix(scored, truth.labels)
                                                        : std::vector<Indices>(),
                     cohort, {&forecast, 1}, horizons);
  const LinearPredictor bare = model.parts[0].at_means();
  assessment.add_effects(forecast, cohort,
                         [&](Index /*sample*/) -> const LinearPredictor& { return bare; });
  Scores comparable = joined(scores, std::exchange(assessment.reliability.comparable, {}));
  return {std::move(assessment), std::move(comparable)};
}

void assess(PredictResult& result, const PredictSpec& spec, const Cohort& cohort) {
  if (cohort.outcome.known().empty()) return;
  auto [assessment, scores] = assessed(result.predictions, spec.model, cohort, spec.horizons);
  result.assessment = std::move(assessment);
  if (!spec.without_genes) return;
  PredictionTable table =
      predictions(*spec.without_genes, Samples::without_genes(cohort.samples), cohort.covariates);
  auto [alone, own] = assessed(table, *spec.without_genes, cohort, spec.horizons);
  result.without_genes = PredictResult::Comparison{
      std::move(table), std::move(alone),
      paired_differences(own, scores, cohort.outcome.subset(cohort.outcome.known()).groups)};
}

Names review_new_studies(const PredictSpec& spec, const Cohort& cohort) {
  const Outcome& outcome = cohort.outcome;
  Names warnings;
  for (const Indices& members : members_of(outcome.studies)) {
    const int study = outcome.studies[members[0]];
    if (spec.study_scales.contains(study)) continue;
    if (std::ssize(members) < least_to_rescale) {
      throw input_error(
          "the study '{}' was not in training, and has {}; it needs {} to be standardised. Predict "
          "more of its samples together, or name a study of training in ⟦study-column⟧.",
          cohort.study_name(study), counted(std::ssize(members), "sample"), least_to_rescale);
    }
    warnings.push_back(fmt::format(
        "the study '{}' was not in training, so it is standardised by its own values and gets the "
        "other studies' baseline. A sample's score depends on the others, whose mix of outcomes "
        "must be like that of training.",
        cohort.study_name(study)));
  }
  return warnings;
}

// Collective.
Samples as_in_training(const Samples& samples, const PredictSpec& spec, const Cohort& cohort) {
  const Communicator& comm = samples.comm;
  if (comm.from_root(cohort.outcome.studies.empty())) return samples;
  StudyScales scales = spec.study_scales;
  return within_studies(samples, comm.scatter(cohort.outcome.studies, samples.local_count()),
                        scales);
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
  if (model.by_stratum.empty() != cohort.outcome.strata.empty() ||
      spec.study_scales.empty() != cohort.outcome.studies.empty())
    throw input_error(
        "the cohort must have ⟦strata⟧ and ⟦study-column⟧ if, and only if, the model has.");
  add_warnings(plan.warnings, late_in_strata(spec.horizons, last_events(model), cohort));
  add_warnings(plan.warnings, unscored_horizons(spec.horizons, cohort.outcome));
  add_warnings(plan.warnings, review_new_studies(spec, cohort));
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
      transferred(transfer, spec.model, cohort,
                  as_in_training(study.samples.subset(flagged_as(mine_empty, 0)), spec, cohort));
  result.fit = scores.fit;
  add_warnings(result.warnings, scores.warnings);
  make_calls(scores.predictions, spec.model);
  result.predictions = scores.predictions.gathered(comm);
  study.world.on_root([&] {
    result.findings = concatenated(std::move(scores.findings),
                                   early_horizons(spec.horizons, spec.model.baseline.times));
    assess(result, spec, cohort);
    if (const Indices empty = flagged_as(is_empty, 1); !empty.empty()) {
      result.findings.push_back(no_call_for_empty(study.cohort, empty));
      result.predictions = with_empty_rows(result.predictions, is_empty);
    }
    result.survival =
        survival_of(result.predictions, spec.model, study.cohort.outcome, spec.horizons);
  });
  return result;
}

}  // namespace cosift
