#include "engine/evaluate/cross_validation.h"

#include <algorithm>
#include <utility>

#include "engine/evaluate/intervals.h"
#include "engine/methods/catalogue.h"

namespace cosift {
namespace {

// A fold keeps what its ladder concluded, and not the curve.
std::optional<Ladder> conclusion_of(const std::optional<Ladder>& ladder) {
  if (!ladder || ladder->rungs.empty()) return std::nullopt;
  return Ladder{{}, ladder->gain, ladder->suggested_size};
}

// Collective. A panel that is no larger than the last needs no new fit.
std::vector<double> panel_hits(const TrainingSet& training, const TrainingSet& held_out,
                               const Indices& order, const Recipe& recipe, const Indices& sizes,
                               StopToken stop) {
  const Recipe refit{.preparation = {.impute = recipe.preparation.impute},
                     .balance = recipe.balance};
  std::vector<double> hits;
  Index last = -1;
  for (const Index size : sizes) {
    const Indices panel = first_of(order, size);
    if (std::exchange(last, std::ssize(panel)) == std::ssize(panel)) {
      hits.push_back(hits.back());
      continue;
    }
    const Fit fit =
        fit_model(training.with_features(panel), default_setting("ridge"), refit, {.stop = stop});
    const ClassTable table = log_probabilities(fit.model, held_out.samples, held_out.covariates);
    hits.push_back(real(where(table.samples(), [&](Index i) {
                          return table.best(i) == held_out.labels[i];
                        }).size()));
  }
  training.samples.comm.sum(hits);
  return hits;
}

}  // namespace

FoldOutcome run_fold(const TrainingSet& cohort, const Split& split, const Setting& setting,
                     const Recipe& recipe, const Indices& panel_sizes, const Control& control) {
  const TrainingSet training = cohort.subset(split.training);
  const TrainingSet held_out = cohort.subset(split.held_out);
  Fit fit = fit_model(training, setting, recipe, control);
  fit.ladder = conclusion_of(fit.ladder);
  for (PartDetails& details : fit.details) {
    if (details.inclusion) details.inclusion = Inclusion{details.inclusion->sets};
  }
  ClassTable table =
      predictions(fit.model, held_out.samples, held_out.covariates).gathered(cohort.samples.comm);
  std::vector<double> hits =
      panel_hits(training, held_out, fit.order, recipe, panel_sizes, control.stop);
  if (const Indices& namesakes = recipe.preparation.namesakes; !namesakes.empty()) {
    fit.model.renumber(namesakes);
    fit.order = pick(namesakes, fit.order);
  }
  return {std::move(fit), std::move(table), std::move(hits)};
}

Metrics cross_validate(const TrainingSet& cohort, Index folds,
                       const std::function<Split(int)>& split_of, const Setting& setting,
                       const Recipe& recipe, const Control& control) {
  ClassTable table{std::max(cohort.classes, 1), {}};
  Truth truth{cohort.outcome, cohort.positive};
  std::vector<int> fold_of;
  for (int fold = 0; fold < folds; ++fold) {
    const Split split = split_of(fold);
    const ClassTable predicted = run_fold(cohort, split, setting, recipe, {}, control.step(fold, folds)).held_out;
    for (Index i = 0; i < predicted.samples(); ++i) table.append(predicted, i);
    const Truth held_out = Truth::gathered(cohort, split.held_out);
    truth.labels = concatenated(std::move(truth.labels), held_out.labels);
    truth.values = concatenated(std::move(truth.values), held_out.values);
    fold_of.resize(truth.labels.size(), fold);
  }
  return scores_of(table, truth, fold_of).metrics;
}

ClassTable Repeat::out_of_fold() const {
  ClassTable table{folds.front().held_out.classes, {}};
  Indices next(folds.size());
  for (const int fold : fold_of) table.append(folds[fold].held_out, next[fold]++);
  return table;
}

CvSummary summarise(std::span<const Repeat> repeats, const FeatureTally& tally, const Truth& truth,
                    Index features) {
  CvSummary summary;
  std::vector<Scores> scores;
  for (const Repeat& repeat : repeats) {
    const ClassTable table = repeat.out_of_fold();
    summary.by_repeat.push_back(
        scores.emplace_back(scores_of(table, truth, repeat.fold_of)).metrics);
    if (truth.outcome == Outcome::classes) {
      summary.confusion.resize(table.classes, Indices(table.classes));
      for (Index i = 0; i < table.samples(); ++i) {
        if (table.call(i) != no_call) ++summary.confusion[truth.labels[i]][table.call(i)];
      }
    }
    for (const FoldOutcome& fold : repeat.folds)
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
