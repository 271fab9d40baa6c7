#include "engine/study/cross_validation.h"

#include <algorithm>
#include <utility>

#include "engine/evaluate/intervals.h"
#include "engine/evaluate/typicality.h"
#include "engine/methods/catalogue.h"
#include "engine/models/study_scales.h"

namespace cosift {
namespace {

// Collective. A panel that is no larger than the last needs no new fit.
std::vector<double> panel_hits(const TrainingSet& training, const TrainingSet& held_out,
                               const Indices& order, const Recipe& recipe, const Indices& sizes,
                               StopToken stop) {
  const Recipe refit{.preparation = {.impute = recipe.preparation.impute},
                     .balance = recipe.balance,
                     .panel_totals = recipe.panel_totals};
  std::vector<double> hits;
  Index last = -1;
  for (const Index size : sizes) {
    const Indices panel = first_of(order, size);
    if (std::exchange(last, std::ssize(panel)) == std::ssize(panel)) {
      hits.push_back(hits.back());
      continue;
    }
    const Fit fit = fit_model(training.with_features(panel), default_setting(panel_method), refit,
                              {.stop = stop});
    const PredictionTable table = predictions(fit.model, held_out.samples, held_out.covariates);
    hits.push_back(real(where(table.samples(), [&](Index i) {
                          return table.best(i) == held_out.outcome.labels[i];
                        }).size()));
  }
  training.samples.comm.sum(hits);
  return hits;
}

FoldResult fit_and_predict(const TrainingSet& cohort, const Split& split, const Setting& setting,
                           const Recipe& recipe, const Indices& panel_sizes, const Control& control,
                           bool needs_typicality) {
  const auto studies = StandardisedStudies::of(cohort.subset(split.training), recipe);
  const TrainingSet& training = studies.training;
  const TrainingSet held_out = studies.applied_to(cohort.subset(split.held_out));
  Fit fit = fit_model(training, setting, studies.recipe, control);
  fit.tables.clear();
  if (needs_typicality) fit.model.typicality = learn_typicality(fit.model, training);
  PredictionTable table =
      predictions_with_typicality(fit.model, held_out.samples, held_out.covariates)
          .gathered(cohort.samples.comm);
  fit.model.typicality = {};
  std::vector<double> hits =
      panel_hits(training, held_out, fit.order, recipe, panel_sizes, control.stop);
  if (const Indices& first_duplicate = recipe.preparation.first_duplicate;
      !first_duplicate.empty()) {
    fit.model.renumber(first_duplicate);
    fit.order = pick(first_duplicate, fit.order);
  }
  return {std::move(fit), std::move(table), std::move(hits)};
}

}  // namespace

FoldResult run_fold(const TrainingSet& cohort, const Split& split, const Setting& setting,
                    const Recipe& recipe, const Indices& panel_sizes, const Control& control) {
  return fit_and_predict(cohort, split, setting, recipe, panel_sizes, control,
                         /*needs_typicality=*/true);
}

Repeat predict_held_out(const TrainingSet& cohort, Index folds,
                        const std::function<Split(int)>& split_of, const Setting& setting,
                        const Recipe& recipe, const Control& control) {
  Repeat repeat;
  std::vector<int> fold_of(cohort.samples.local_count());
  for (int fold = 0; fold < folds; ++fold) {
    const Split split = split_of(fold);
    FoldResult done = fit_and_predict(cohort, split, setting, recipe, {}, control.step(fold, folds),
                                      recipe.withholds_atypical);
    repeat.folds.push_back({{}, std::move(done.held_out), {}});
    for (const Index i : split.held_out) fold_of[i] = fold;
  }
  repeat.fold_of = cohort.samples.comm.gather(std::span(fold_of));
  return repeat;
}

Metrics cross_validate(const TrainingSet& cohort, Index folds,
                       const std::function<Split(int)>& split_of, const Setting& setting,
                       const Recipe& recipe, const Control& control) {
  const Repeat repeat = predict_held_out(cohort, folds, split_of, setting, recipe, control);
  return scores_of(repeat.out_of_fold(), cohort.outcome.gathered(cohort.samples.comm),
                   repeat.fold_of)
      .metrics;
}

PredictionTable Repeat::out_of_fold() const {
  PredictionTable table{folds.front().held_out.classes, {}};
  Indices next(folds.size());
  for (const int fold : fold_of) table.append(folds[fold].held_out, next[fold]++);
  return table;
}

CvSummary summarise(std::span<const Repeat> repeats, const FeatureTally& tally,
                    const Outcome& truth, Index features) {
  CvSummary summary;
  std::vector<Scores> scores;
  for (const Repeat& repeat : repeats) {
    const PredictionTable table = repeat.out_of_fold();
    summary.by_repeat.push_back(
        scores.emplace_back(scores_of(table, truth, repeat.fold_of)).metrics);
    if (truth.kind == OutcomeKind::classes) {
      summary.confusion = confusion_matrix(table, truth.labels, std::move(summary.confusion));
    }
    for (const FoldResult& fold : repeat.folds)
      summary.converged = summary.converged && fold.fit.converged;
  }
  summary.scores = mean_scores(scores);
  summary.scores.metrics["selected"] = tally.mean_selected();
  if (const auto stability = tally.stability(features))
    summary.scores.metrics["stability"] = *stability;
  summary.features = tally.uses();
  constexpr Index leaders_of_a_class = 30;
  summary.leaders = tally.leaders(leaders_of_a_class);
  return summary;
}

}  // namespace cosift
