#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/results/gene_profile.h"
#include "drivers/results/predictions.h"
#include "drivers/results/selection.h"
#include "drivers/results/sweep_table.h"
#include "drivers/results/validation.h"
#include "drivers/run/saved.h"
#include "drivers/run/settings.h"
#include "engine/methods/catalogue.h"

namespace cosift {

namespace {

const std::string inner_prefix = "inner.";

// A task is one trial on one outer fold: its model, and its cross-validation within the training
// rows.
std::vector<Task> nested_tasks(const Study& study, const Grid& grid, const FoldPlan& plan,
                               Index inner_folds) {
  std::vector<Task> tasks;
  for (std::size_t t = 0; t < grid.trials.size(); ++t) {
    for (Index k = 0; k < plan.repeats() * plan.folds(); ++k) {
      const Index repeat = k / plan.folds();
      const auto fold = static_cast<int>(k % plan.folds());
      const auto run = [&, t, repeat, fold, inner_folds](const Control& control) {
        const Trial& trial = grid.trials[t];
        if (!trial.failure.empty()) return SavedState();
        const Recipe recipe = trial.recipe(study.recipe());
        const Split split = plan.split(study.data().samples, repeat, fold);
        const double share = 1 / real(inner_folds + 1);
        SavedState state = saved(
            run_fold(study.data(), split, trial.setting, recipe, {}, control.between(0, share)));
        const TrainingSet training = study.data().subset(split.training);
        state.merge(
            saved(cross_validate(training, inner_splits(training, inner_folds), trial.setting,
                                 recipe, control.between(share, 1).named("inner")),
                  inner_prefix));
        return state;
      };
      tasks.push_back(
          {fmt::format("setting{}-repeat{}-fold{}", t + 1, repeat + 1, fold + 1), run, true});
    }
  }
  return tasks;
}

void write_nested(Study& study, ResultFolder& folder, Grid& grid, const FoldPlan& plan,
                  std::span<const TaskResult> results, const std::string& metric) {
  RunRecord& record = study.record();
  const Index folds = plan.repeats() * plan.folds();
  note_failures(grid, results, folds, study.context().console);
  std::vector<TrialOutcome> outcomes(grid.trials.size());
  for (std::size_t t = 0; t < outcomes.size(); ++t) {
    if (!grid.trials[t].failure.empty()) continue;
    const CvSummary summary = summarise(study.cohort(), plan.collect(results.subspan(t * folds)));
    outcomes[t] = {summary.scores.metrics, summary.converged};
  }
  write_sweep(study, folder, grid, outcomes, metric);

  Indices choices;
  std::vector<TaskResult> chosen;
  for (Index k = 0; k < folds; ++k) {
    std::vector<Metrics> inner;
    for (std::size_t t = 0; t < outcomes.size(); ++t)
      inner.push_back(restore_metrics(results[t * folds + k].values, inner_prefix));
    chosen.push_back(results[choices.emplace_back(best_trial(grid, inner, metric)) * folds + k]);
  }
  const std::vector<Repeat> repeats = plan.collect(chosen);
  const CvSummary summary = summarise(study.cohort(), repeats);
  Json nested =
      result_json("nested", {{"metric", metric}}, summary.converged, summary.scores.metrics);
  nested["chosen"] = choices;
  ValidationWriter writer(study, plan, folder);
  writer.add(nested, repeats, summary);
  writer.finish();
  const Index best = best_trial(grid, each(outcomes, &TrialOutcome::metrics), metric);
  record.summary().update({{"best", best}, {"nested", nested}});
  study.context().console.say(metrics_table(
      {{"best setting (optimistic)", outcomes[best].metrics}, {"nested", summary.scores.metrics}}));
  record.conclude(
      fmt::format("The best of {} by {} was {}. Choosing within each training fold, the whole "
                  "procedure had {} on held-out samples.",
                  counted(std::ssize(outcomes), "setting"), metric,
                  grid.describe(grid.trials[best]), describe_scores(nested)));
}

void sweep_supervised(const Context& context, Grid& grid) {
  const Names metrics{"auc", "accuracy", "balanced_accuracy", "pr_auc", "log_loss", "brier"};
  const std::string metric = metrics[context.arguments.choice<int>("metric", metrics)];
  const Index inner_folds = context.arguments.integer("inner-folds", {2, 1000});
  Study study(context, chosen_settings(context), Cohort::LabelUse::learning);
  const FoldPlan plan(context, study.cohort());
  const Index count = std::ssize(grid.trials) * plan.repeats() * plan.folds();
  if (!study.start(
          {count, count, std::ssize(grid.trials) * plan.repeats() * study.cohort().samples()}))
    return;
  const std::vector<TaskResult> results =
      study.run(nested_tasks(study, grid, plan, inner_folds), "sweeping");
  study.record().finish(
      [&](ResultFolder& folder) { write_nested(study, folder, grid, plan, results, metric); });
}

// A task is one trial, and one try of random genes.
SavedState score_trial(const Study& study, const Trial& trial, Index number,
                       const Control& control) {
  if (!trial.failure.empty()) return {};
  const TrainingSet& data = study.data();
  const Recipe recipe = trial.recipe(study.recipe());
  const Selection selection = Selection::of(data, trial.setting, recipe, data.seed, control);
  SavedState state = saved(selection.metrics(), "metric.");
  state.merge(saved(
      Selection::of(data, default_setting("random"), recipe, data.seed + number, {}).metrics(),
      "metric.random_"));
  state["converged"] = {real(selection.ranking.converged)};
  state["top"] =
      converted<double>(first_of(selection.ranking.order, recipe.top.value_or(default_top)));
  state["scores"] = pick(selection.ranking.scores, converted<Index>(state["top"]));
  return state;
}

void write_scored(Study& study, ResultFolder& folder, Grid& grid,
                  std::span<const TaskResult> results, const std::string& metric) {
  RunRecord& record = study.record();
  note_failures(grid, results, 1, study.context().console);
  std::vector<TrialOutcome> outcomes;
  Metrics most;
  for (const TaskResult& result : results) {
    outcomes.push_back({restore_metrics(result.values, "metric."),
                        result.values.empty() || result.values.at("converged").at(0) != 0});
    for (const auto& [name, value] : outcomes.back().metrics)
      most[name] = std::max(most[name], value);
  }
  write_sweep(study, folder, grid, outcomes, metric);
  const Index best = best_trial(grid, each(outcomes, &TrialOutcome::metrics), metric);
  const auto tries = std::ranges::count(grid.trials, "", &Trial::failure);
  record.summary().update({{"best", best},
                           {"random",
                            {{"tries", tries},
                             {"accuracy", most["random_accuracy"]},
                             {"best_accuracy", most["random_best_accuracy"]},
                             {"nmi", most["random_nmi"]}}}});
  const std::string& method = grid.trials[best].setting.method->name;
  Table& features = record.table("features", {"method", "feature", "rank", "score"});
  Table& chosen = chosen_genes(record, method);
  for (const std::string& name :
       pick(study.cohort().genes().names, converted<Index>(results[best].values.at("top")))) {
    features.add(method, name, features.rows().size() + 1,
                 results[best].values.at("scores").at(features.rows().size()));
    chosen.add(method, "", name, NAN);
  }
  features.write_tsv(folder.file("features.tsv"));
  record.conclude(fmt::format(
      "The best of {} by {} was {}. Mean clustering accuracy reached {:.3f}, and {:.3f} in the "
      "best single run; random genes, given as many tries, reached {:.3f} and {:.3f}.",
      counted(tries, "setting"), metric, grid.describe(grid.trials[best]), most["accuracy"],
      most["best_accuracy"], most["random_accuracy"], most["random_best_accuracy"]));
}

void sweep_unsupervised(const Context& context, Grid& grid) {
  for (const OptionSpec& option : options::join({options::clinical(), options::folds()})) {
    if (!context.arguments.has(option.name) ||
        context.arguments.text(option.name) == option.default_text)
      continue;
    throw input_error(
        "--{} is for classifiers, and a sweep without one is scored by clustering. Leave it out, "
        "or add --classify.",
        option.name);
  }
  const Names metrics{"accuracy", "best_accuracy", "nmi"};
  const std::string metric = metrics[context.arguments.choice<int>("metric", metrics)];
  Study study(context, chosen_settings(context), Cohort::LabelUse::scoring);
  std::vector<Task> tasks;
  for (Index t = 0; t < std::ssize(grid.trials); ++t) {
    tasks.push_back(
        {fmt::format("setting{}", t + 1),
         [&, t](const Control& control) { return score_trial(study, grid.trials[t], t, control); },
         true});
  }
  if (!study.start({std::ssize(tasks), std::ssize(tasks)})) return;
  const std::vector<TaskResult> results = study.run(tasks, "sweeping");
  study.record().finish(
      [&](ResultFolder& folder) { write_scored(study, folder, grid, results, metric); });
}

void run(const Context& context) {
  Grid grid = Grid::of(context);
  const bool clusters = !context.arguments.has("classify") &&
                        std::ranges::all_of(grid.trials, [](const Trial& trial) {
                          return trial.setting.method->is_unsupervised();
                        });
  (clusters ? sweep_unsupervised : sweep_supervised)(context, grid);
}

}  // namespace

Command sweep_command() {
  return {
      {"sweep",
       {"DATA"},
       options::join(
           {options::training_labels(),
            {{"method", "A,B", "The methods", "sbl"},
             {"grid", "[METHOD.]NAME=VALUES",
              "An axis: V1,V2 or log:FROM:TO:COUNT, for a parameter or for top; repeatable", "",
              OptionSpec::Use::repeatable},
             options::param(),
             options::top(),
             {"metric", "NAME",
              "What the best setting is chosen by (default: auc, or accuracy for clustering)"},
             {"inner-folds", "N", "Folds within each training fold, which choose its setting", "5"},
             {"classify", "", "Score methods without labels as cv does, and not by clustering"},
             options::seed()},
            options::folds(),
            options::clinical(),
            options::input(),
            options::preprocessing(),
            options::running(),
            options::general()})},
      "Try a grid of settings, with an honest estimate for the choice among them",
      "Writes sweep.tsv, features.tsv, summary.json and report.html. Classifiers get a "
      "nested\ncross-validation; methods without labels are scored by clustering, beside random "
      "genes.",
      {"cosift sweep cohort.h5ad --label diagnosis --grid iterations=5,10,20 -o sweep",
       "mpirun -n 8 cosift sweep cohort.h5ad --label subtype --method ucmaufs --grid "
       "sparsity=log:1e-3:1e3:7 --resume -o sweep"},
      run};
}

}  // namespace cosift
