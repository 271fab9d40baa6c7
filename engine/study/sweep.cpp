#include "engine/study/sweep.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace cosift {
namespace {

std::string metric_of(const SweepSpec& spec, Outcome outcome) {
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

// A trial fails with the first of its tasks that does. Each has the same number of them.
void note_failures(SweepResult& result, std::span<const TaskResult> done) {
  Grid& grid = result.grid;
  const std::size_t tasks_a_trial = done.size() / grid.trials.size();
  Names failures;
  for (Trial& trial : grid.trials) {
    for (const TaskResult& task : done.first(tasks_a_trial)) {
      if (trial.failure.empty()) trial.failure = task.failure;
    }
    done = done.subspan(tasks_a_trial);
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
  FoldOutcome outer = run_fold(data, split, trial.setting, recipe, {}, control.between(0, share));
  const TrainingSet training = data.subset(split.training);
  return {std::move(outer),
          cross_validate(training, inner_splits(training, spec.inner_folds), trial.setting, recipe,
                         control.between(share, 1).named("inner"))};
}

void sum_up_nested(SweepResult& result, const Cohort& cohort, const FoldPlan& plan,
                   std::span<const TaskResult> done) {
  const std::vector<Trial>& trials = result.grid.trials;
  const auto fold_of = [&](Index trial, Index fit) -> const NestedFold& {
    return std::get<NestedFold>(done[trial * plan.fits() + fit].value);
  };
  const auto repeats_of = [&](const Indices& trial_of_fit) {
    std::vector<FoldOutcome> outcomes;
    for (Index k = 0; k < plan.fits(); ++k) outcomes.push_back(fold_of(trial_of_fit[k], k).outer);
    return plan.collect(std::move(outcomes));
  };
  const Indices sound =
      where(std::ssize(trials), [&](Index t) { return trials[t].failure.empty(); });
  result.outcomes.resize(trials.size());
  for (const Index t : sound) {
    const CvSummary summary = summarise(repeats_of(Indices(plan.fits(), t)), cohort);
    result.outcomes[t] = {summary.scores.metrics, summary.converged};
  }
  choose_best(result);

  Indices chosen;
  for (Index k = 0; k < plan.fits(); ++k) {
    std::vector<Metrics> inner(trials.size());
    for (const Index t : sound) inner[t] = fold_of(t, k).inner;
    chosen.push_back(best_trial(result.grid, inner, result.metric));
  }
  const std::vector<Repeat> repeats = repeats_of(chosen);
  result.estimate =
      NestedEstimate{Validation::of(repeats, summarise(repeats, cohort), cohort), chosen};
}

// Collective within a team. `number` picks the random genes.
ScoredTrial score_trial(const TrainingSet& data, const Trial& trial, const SweepSpec& spec,
                        Index number, const Control& control) {
  const Recipe recipe = trial.recipe(spec.recipe);
  const Selection selection = Selection::of(data, trial.setting, recipe, data.seed, control);
  const Selection random = Selection::of(data, default_setting("random"), recipe,
                                         data.seed + number, {.stop = control.stop});
  const Indices top = first_of(selection.ranking.order, recipe.top.value_or(default_top));
  ScoredTrial scored{selection.metrics(), selection.ranking.converged, top,
                     pick(selection.ranking.scores, top)};
  for (const auto& [name, value] : random.metrics()) scored.metrics["random_" + name] = value;
  return scored;
}

void sum_up_scored(SweepResult& result, std::span<const TaskResult> done) {
  Metrics most;
  for (const TaskResult& task : done) {
    TrialOutcome& outcome = result.outcomes.emplace_back();
    if (const auto* scored = std::get_if<ScoredTrial>(&task.value))
      outcome = {scored->metrics, scored->converged};
    for (const auto& [name, value] : outcome.metrics) most[name] = std::max(most[name], value);
  }
  choose_best(result);
  result.estimate = ClusteringEstimate{std::get<ScoredTrial>(done[result.best].value), most,
                                       std::ranges::count(result.grid.trials, "", &Trial::failure)};
}

// A trial that is known to fail still has its tasks, so that each trial has as many.
template <class Run>
Task task_of(const Grid& grid, Index t, const std::string& suffix, Run run) {
  return {fmt::format("setting{}{}", t + 1, suffix),
          [run, &trial = grid.trials[t]](const Control& control) {
            return trial.failure.empty() ? TaskValue(run(trial, control)) : TaskValue();
          },
          true};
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
  metric_of(spec, cohort.outcome);
  const Index trials = std::ssize(grid.trials);
  if (spec.is_scored_by_clustering()) {
    cohort.check();
    if (cohort.classes.size() < 2)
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
  return {{tasks, tasks, trials * plan.repeats() * cohort.samples}, warnings, notes};
}

SweepResult run_sweep(const SweepSpec& spec, const Study& study) {
  SweepResult result{.warnings = study.plan(spec).warnings};
  result.grid = Grid::of(spec.settings, spec.axes);
  const TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  result.metric = metric_of(spec, data.outcome);
  const FoldPlan plan(spec.folds, study, spec.seed);
  const bool clusters = spec.is_scored_by_clustering();
  std::vector<Task> tasks;
  for (Index t = 0; t < std::ssize(result.grid.trials); ++t) {
    if (clusters) {
      tasks.push_back(
          task_of(result.grid, t, "", [&, t](const Trial& trial, const Control& control) {
            return score_trial(data, trial, spec, t, control);
          }));
      continue;
    }
    for (Index k = 0; k < plan.fits(); ++k) {
      tasks.push_back(task_of(result.grid, t, fmt::format("-{}", plan.name_of(k)),
                              [&, k](const Trial& trial, const Control& control) {
                                return run_nested_fold(data, plan.split(data.samples, k), trial,
                                                       spec, control);
                              }));
    }
  }
  const std::vector<TaskResult> done = study.run_tasks(tasks);
  study.world.on_root([&] {
    note_failures(result, done);
    clusters ? sum_up_scored(result, done) : sum_up_nested(result, study.cohort, plan, done);
  });
  return result;
}

}  // namespace cosift
