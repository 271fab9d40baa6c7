#include "engine/study/sweep.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/evaluate/horizons.h"
#include "engine/study/finished_folds.h"

namespace cosift {
namespace {

std::string metric_of(const SweepSpec& spec, OutcomeKind outcome) {
  const Names metrics = spec.is_scored_by_clustering() ? Names{"accuracy", "best_accuracy", "nmi"}
                                                       : metrics_for(outcome);
  return spec.metric.empty() ? metrics[0]
                             : std::get<std::string>(parse_value(metrics, spec.metric, "⟦metric⟧"));
}

// With the warnings about the spec as a whole.
Grid checked_grid(const SweepSpec& spec) {
  Names warnings = review(spec.settings, spec.recipe);
  Grid grid = Grid::of(spec.settings, spec.axes);
  add_warnings(warnings, grid.warnings);
  grid.warnings = std::move(warnings);
  require_within(inner_fold_counts, spec.inner_folds, "⟦inner-folds⟧");
  return grid;
}

// Refuses a sweep in which every trial failed.
void note_failures(SweepResult& result) {
  const Grid& grid = result.grid;
  Names failures;
  for (const Trial& trial : grid.trials) {
    if (!trial.failure.empty())
      failures.push_back(fmt::format("{}: {}", trial.describe(grid.axes), trial.failure));
  }
  if (failures.size() == grid.trials.size())
    throw input_error("every setting failed. The first was {}", failures[0]);
  if (!failures.empty())
    result.warnings.push_back(fmt::format("{} failed; ⟦trials⟧ says why. The first was {}",
                                          counted(std::ssize(failures), "setting"), failures[0]));
}

Index best_trial(const Grid& grid, const std::vector<Metrics>& metrics, const std::string& metric) {
  constexpr double rounding = 1e-7;
  Indices best =
      where(std::ssize(metrics), [&](Index k) { return grid.trials[k].failure.empty(); });
  for (const std::string& name : {metric, std::string("log_loss")}) {
    const auto merit = [&](Index k) {
      return metrics[k].contains(name) ? (is_loss(name) ? -1 : 1) * metrics[k].at(name) : -HUGE_VAL;
    };
    const double bar = merit(std::ranges::max(best, {}, merit)) - rounding;
    std::erase_if(best, [&](Index k) { return merit(k) < bar; });
  }
  return best.front();
}

void choose_best(SweepResult& result) {
  result.best =
      best_trial(result.grid, each(result.outcomes, &TrialOutcome::metrics), result.metric);
  for (std::size_t t = 0; t < result.outcomes.size(); ++t)
    note_convergence(result.warnings, result.grid.trials[t].setting, result.outcomes[t].converged);
}

// Collective within a team.
NestedFold run_nested_fold(const TrainingSet& data, const Split& split, const Trial& trial,
                           const SweepSpec& spec, const Control& control) {
  const Recipe recipe = trial.recipe(spec.recipe);
  const double share = 1 / real(spec.inner_folds + 1);
  FoldResult outer = run_fold(data, split, trial.setting, recipe, {}, control.between(0, share));
  const TrainingSet training = data.subset(split.training);
  const std::vector<Split> splits = inner_splits(training, spec.inner_folds);
  const auto split_of = [&](int fold) { return splits[fold]; };
  return {std::move(outer), cross_validate(training, std::ssize(splits), split_of, trial.setting,
                                           recipe, control.between(share, 1).named("inner"))};
}

// Collective. Scores every trial, and then reads the folds of those that the inner folds chose.
void sum_up_nested(SweepResult& result, const Study& study, const FoldPlan& plan,
                   const TaskResults& results) {
  std::vector<Trial>& trials = result.grid.trials;
  const Index fits = plan.fits();
  std::vector<std::vector<Metrics>> inner(fits);  // For each trial.
  FinishedFolds folds(0, scored_horizons({}, study.cohort.outcome));
  results(sequence(std::ssize(trials) * fits), [&](Index k, const TaskResult& done) {
    // A trial fails with the first of its tasks that does.
    std::string& failure = trials[k / fits].failure;
    if (failure.empty()) failure = done.failure;
    Metrics& metrics = inner[k % fits].emplace_back();
    if (failure.empty()) {
      const auto& fold = std::get<NestedFold>(done.value);
      folds.add(fold.outer);
      metrics = fold.inner;
    }
    if ((k + 1) % fits != 0) return;
    TrialOutcome& outcome = result.outcomes.emplace_back();
    if (failure.empty()) {
      const CvSummary summary = folds.sum_up(plan, study.cohort).summary;
      outcome = {summary.scores.metrics, summary.converged};
    }
    folds = FinishedFolds();
  });

  Indices chosen;
  Indices tasks;
  study.world.on_root([&] {
    note_failures(result);
    choose_best(result);
    for (Index k = 0; k < fits; ++k) {
      chosen.push_back(best_trial(result.grid, inner[k], result.metric));
      tasks.push_back(chosen[k] * fits + k);
    }
  });
  results(study.world.from_root(tasks), [&](Index /*task*/, const TaskResult& done) {
    folds.add(std::get<NestedFold>(done.value).outer);
  });
  study.world.on_root([&] {
    const auto [repeats, summary] = folds.sum_up(plan, study.cohort);
    result.estimate = NestedEstimate{Validation::of(repeats, summary, study.cohort), chosen};
  });
}

// Collective within a team. `number` picks the random genes.
ScoredTrial score_trial(const TrainingSet& data, const Trial& trial, const SweepSpec& spec,
                        Index number, const Control& control) {
  const Recipe recipe = trial.recipe(spec.recipe);
  const Selection selection = Selection::of(data, trial.setting, recipe, data.seed, control);
  const Selection random = Selection::of(data, default_setting(chance_method), recipe,
                                         data.seed + number, {.stop = control.stop});
  const Indices top = first_of(selection.ranking.order, recipe.top.value_or(default_top));
  ScoredTrial scored{selection.metrics(), selection.ranking.converged, top,
                     pick(selection.ranking.scores, top)};
  for (const auto& [name, value] : random.metrics()) scored.metrics["random_" + name] = value;
  return scored;
}

// Collective.
void sum_up_scored(SweepResult& result, const Communicator& world, const TaskResults& results) {
  std::vector<Trial>& trials = result.grid.trials;
  Metrics most;
  results(sequence(std::ssize(trials)), [&](Index t, const TaskResult& done) {
    if (trials[t].failure.empty()) trials[t].failure = done.failure;
    TrialOutcome& outcome = result.outcomes.emplace_back();
    if (const auto* scored = std::get_if<ScoredTrial>(&done.value))
      outcome = {scored->metrics, scored->converged};
    for (const auto& [name, value] : outcome.metrics) most[name] = std::max(most[name], value);
  });
  world.on_root([&] {
    note_failures(result);
    choose_best(result);
  });
  results({world.from_root(result.best)}, [&](Index /*trial*/, const TaskResult& done) {
    result.estimate = ClusteringEstimate{std::get<ScoredTrial>(done.value), most,
                                         std::ranges::count(trials, "", &Trial::failure)};
  });
}

// A trial that is known to fail still has its tasks, so that each trial has as many.
template <class Run>
Task task_of(const Grid& grid, Index t, int revision, const std::string& suffix, Run run) {
  return {.name = fmt::format("setting{}{}", t + 1, suffix),
          // Later failures are known to the root alone, and must not steer it.
          .run =
              [run, &trial = grid.trials[t],
               is_sound = grid.trials[t].failure.empty()](const Control& control) {
                return is_sound ? TaskValue(run(trial, control)) : TaskValue();
              },
          .may_fail = true,
          .revision = revision};
}

}  // namespace

bool SweepSpec::is_scored_by_clustering() const {
  return !classify && std::ranges::all_of(settings, [](const Setting& setting) {
    return setting.method->is_unsupervised();
  });
}

Names review(const SweepSpec& spec) {
  return checked_grid(spec).warnings;
}

StudyPlan plan_of(const SweepSpec& spec, const Cohort& cohort) {
  const Grid grid = checked_grid(spec);
  Names warnings = grid.warnings;
  metric_of(spec, cohort.outcome.kind);
  const Index trials = std::ssize(grid.trials);
  if (spec.is_scored_by_clustering()) {
    check_class_count(cohort);
    cohort.check();
    if (cohort.outcome.classes.size() < 2)
      throw input_error("a sweep is scored against classes. Give ⟦labels⟧ with at least two.");
    for (const Setting& setting : spec.settings)
      setting.method->require_sample_count(cohort.samples);
    return {{trials, trials}, warnings};
  }
  const Names notes =
      concatenated(check_learning(spec.settings, spec.recipe, cohort), notes_on_intervals(cohort));
  add_warnings(warnings, ignored_by(spec.settings, cohort));
  const FoldPlan plan(spec.folds, cohort, spec.seed, warnings);
  const Index tasks = trials * plan.fits();
  return {{tasks, tasks, plan.repeats() * cohort.samples, plan.repeats()}, warnings, notes};
}

SweepResult run_sweep(const SweepSpec& spec, const Study& study) {
  SweepResult result{.warnings = study.plan(spec).warnings};
  result.grid = Grid::of(spec.settings, spec.axes);
  const TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  result.metric = metric_of(spec, data.outcome.kind);
  const FoldPlan plan(spec.folds, study, spec.seed);
  const bool clusters = spec.is_scored_by_clustering();
  std::vector<Task> tasks;
  for (Index t = 0; t < std::ssize(result.grid.trials); ++t) {
    const int revision = study.revision_of(*result.grid.trials[t].setting.method);
    if (clusters) {
      tasks.push_back(
          task_of(result.grid, t, revision, "", [&, t](const Trial& trial, const Control& control) {
            return score_trial(data, trial, spec, t, control);
          }));
      continue;
    }
    for (Index k = 0; k < plan.fits(); ++k) {
      tasks.push_back(task_of(result.grid, t, revision, fmt::format("-{}", plan.name_of(k)),
                              [&, k](const Trial& trial, const Control& control) {
                                return run_nested_fold(data, plan.split(data.samples, k), trial,
                                                       spec, control);
                              }));
    }
  }
  const TaskResults results = study.run_tasks(tasks);
  clusters ? sum_up_scored(result, study.world, results)
           : sum_up_nested(result, study, plan, results);
  return result;
}

}  // namespace cosift
