#include "engine/study/cv.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/checks/early_horizons.h"
#include "engine/evaluate/horizons.h"
#include "engine/study/finished_folds.h"
#include "engine/study/sites.h"

namespace cosift {
namespace {

// The studies' intercepts alone say nothing of a study that is held out whole.
bool is_adjusted(const Cohort& cohort) {
  return cohort.has_own_covariates() ||
         (!cohort.covariates.empty() && cohort.folds != cohort.outcome.studies);
}

std::vector<Setting> compared(const CvSpec& spec, bool has_covariates) {
  return has_covariates ? concatenated(spec.settings, {covariates_alone()}) : spec.settings;
}

// Added to a method's own, so that shuffles which were saved in an earlier form are done again.
int shuffles_revision(const Cohort& cohort) {
  const bool is_as_ever = cohort.covariates.empty() && cohort.outcome.groups.empty() &&
                          cohort.outcome.kind != OutcomeKind::survival;
  return is_as_ever ? 0 : 1000;
}

// Its folds, then its permutations.
void add_tasks(std::vector<Task>& tasks, const Setting& setting, const CvSpec& spec,
               const TrainingSet& data, const FoldPlan& plan, int revision, int of_shuffles) {
  const std::string& method = setting.method->name;
  for (Index k = 0; k < plan.fits(); ++k) {
    const auto run = [&, k](const Control& control) {
      return run_fold(data, plan.split(data.samples, k), setting, spec.recipe, spec.panel_sizes,
                      control);
    };
    tasks.push_back({.name = method + "-" + plan.name_of(k), .run = run, .revision = revision});
  }
  for (Index k = 0; k < spec.permutations; ++k) {
    const auto run = [&, k](const Control& control) {
      return plan.run_permutation(data, k, setting, spec.recipe, control);
    };
    tasks.push_back({.name = fmt::format("{}-permutation{}", method, k + 1),
                     .run = run,
                     .revision = revision + of_shuffles});
  }
}

PermutationTest permutation_test(const Metrics& observed, std::span<const Metrics> shuffles,
                                 const Names& tested) {
  PermutationTest test;
  for (const Metrics& shuffle : shuffles) {
    for (const auto& [metric, value] : shuffle) {
      if (std::ranges::count(tested, metric) > 0) test.null[metric].push_back(value);
    }
  }
  for (const auto& [metric, null] : test.null) {
    if (!observed.contains(metric)) continue;
    const double sign = is_loss(metric) ? -1 : 1;
    const double bar = sign * observed.at(metric) - tied_scores;
    const auto as_good =
        std::ranges::count_if(null, [&](double other) { return sign * other >= bar; });
    test.p[metric] = real(as_good + 1) / real(shuffles.size() + 1);
  }
  return test;
}

// Each shuffle as the covariates' real score, plus what the genes added to them in that shuffle.
std::vector<Metrics> on_top_of(const Metrics& real_alone, std::span<const Metrics> shuffles,
                               std::span<const Metrics> alone) {
  std::vector<Metrics> moved(shuffles.size());
  for (std::size_t k = 0; k < shuffles.size(); ++k) {
    for (const auto& [metric, value] : shuffles[k]) {
      if (real_alone.contains(metric) && alone[k].contains(metric))
        moved[k][metric] = real_alone.at(metric) + value - alone[k].at(metric);
    }
  }
  return moved;
}

void test_risk_groups(Validation& validation, std::span<const Metrics> shuffles,
                      const Outcome& truth) {
  std::optional<RiskGroups>& groups = validation.assessment.risk_groups;
  if (!groups) return;
  const OutOfFold& first = validation.repeats[0];
  const auto observed = log_rank_of_groups(first.predictions, truth, first.fold_of);
  if (!observed) return;
  const double bar = *observed * (1 + tied_scores);
  const auto as_clear = std::ranges::count_if(
      shuffles, [&](const Metrics& shuffle) { return shuffle.at("log_rank") <= bar; });
  groups->log_rank_p = real(as_clear + 1) / real(shuffles.size() + 1);
}

// `shuffles` are by method. With covariates, the tests are of what the genes add to them.
void add_permutation_tests(CvResult& result, const std::vector<std::vector<Metrics>>& shuffles,
                           const Cohort& cohort) {
  const bool adjusts = is_adjusted(cohort);
  const Metrics& last = result.methods.back().validation.assessment.metrics;
  for (std::size_t k = 0; k + (adjusts ? 1 : 0) < result.methods.size(); ++k) {
    ValidatedMethod& method = result.methods[k];
    method.permutations =
        permutation_test(method.validation.assessment.metrics,
                         adjusts ? on_top_of(last, shuffles[k], shuffles.back()) : shuffles[k],
                         metrics_for(cohort.outcome.kind));
    if (!adjusts) test_risk_groups(method.validation, shuffles[k], cohort.outcome);
  }
}

// What each fold's models chose for themselves.
void note_choices(ValidatedMethod& method, std::span<const Repeat> repeats, Names& warnings) {
  Index folds = 0;
  Names not_found;
  std::map<std::string, std::vector<double>> figures;
  for (const Repeat& repeat : repeats) {
    for (const FoldResult& fold : repeat.folds) {
      const LinearModel& model = fold.fit.model;
      ++folds;
      if (model.calling.has_threshold()) method.thresholds.push_back(model.calling.threshold);
      if (!std::isnan(model.parts[0].lambda))
        method.lambdas.push_back(each(model.parts, &LinearPredictor::lambda));
      if (!fold.fit.not_found.empty()) not_found.push_back(fold.fit.not_found);
      for (const auto& [name, value] : fold.fit.figures) figures[name].push_back(value);
    }
  }
  for (const auto& [name, values] : figures)
    method.figures[name] = sorted(values)[values.size() / 2];
  if (2 * std::ssize(not_found) > folds)
    warnings.push_back(fmt::format("no {} was found by {} in {} of the {} folds.", not_found[0],
                                   method.setting.method->name, not_found.size(), folds));
}

// Of each fold's features, best first: those of the largest panel, and at least whether it has any.
Index leaders_of(const CvSpec& spec) {
  return spec.panel_sizes.empty() ? 1 : spec.panel_sizes.back();
}

Scores only(const std::string& metric, Scores scores) {
  std::erase_if(scores.influence, [&](const auto& entry) { return entry.first != metric; });
  return scores;
}

void find_best(CvResult& result, const std::vector<Scores>& scores, const Cohort& cohort) {
  const std::string metric = metrics_for(cohort.outcome.kind)[0];
  const auto score_of = [&](Index k) {
    return scores[k].metrics.contains(metric) ? scores[k].metrics.at(metric) : -HUGE_VAL;
  };
  for (Index k = 1; k < std::ssize(scores); ++k) {
    if (score_of(k) > score_of(result.best) + tied_scores) result.best = k;
  }
  for (Index k = 0; k < std::ssize(scores); ++k) {
    if (k == result.best) continue;
    const Intervals leads =
        paired_differences(scores[result.best], scores[k], cohort.outcome.groups);
    if (leads.contains(metric)) result.methods[k].deficit = leads.at(metric);
  }
}

// `scores` are those of the earlier methods: all of the first's, and the main one of the others.
void add_method(CvResult& result, std::vector<Scores>& scores, const Setting& setting,
                const CvSpec& spec, const Cohort& cohort, const FinishedFolds::Summed& folds) {
  const auto& [repeats, summary] = folds;
  ValidatedMethod method{setting, Validation::of(repeats, summary, cohort, spec.horizons)};
  note_choices(method, repeats, result.warnings);
  if (!spec.panel_sizes.empty() && setting.method != covariates_alone().method)
    method.panel = choose_panel(repeats, spec.panel_sizes);
  Scores all = joined(summary.scores,
                      std::exchange(method.validation.assessment.reliability.comparable, {}));
  if (result.methods.empty()) {
    scores.push_back(std::move(all));
  } else {
    method.differences = paired_differences(all, scores[0], cohort.outcome.groups);
    scores.push_back(only(metrics_for(cohort.outcome.kind)[0], summary.scores));
  }
  note_convergence(result.warnings, setting, summary.converged);
  result.methods.push_back(std::move(method));
}

}  // namespace

Names review(const CvSpec& spec) {
  require_within(permutation_counts, spec.permutations, "⟦permutations⟧");
  for (const Index size : spec.panel_sizes)
    require_within(panel_size_range, size, "each size in ⟦panel-sizes⟧");
  if (spec.panel_sizes != distinct(spec.panel_sizes))
    throw input_error("⟦panel-sizes⟧ must rise. Sort them, and give each once.");
  if (const Index included = std::ssize(spec.recipe.preparation.included);
      !spec.panel_sizes.empty() && spec.panel_sizes[0] < included)
    throw input_error("⟦include⟧ names {0} genes, so start ⟦panel-sizes⟧ at {0} or more.",
                      included);
  return review(spec.settings, spec.recipe);
}

StudyPlan plan_of(const CvSpec& spec, const Cohort& cohort) {
  Names warnings = review(spec);
  const Names notes =
      concatenated(check_learning(spec.settings, spec.recipe, cohort), notes_on_intervals(cohort));
  add_warnings(warnings, ignored_by(spec.settings, cohort));
  check_horizons(spec.horizons, cohort.outcome.kind);
  const Outcome& outcome = cohort.outcome;
  const std::vector<double> event_times =
      pick(outcome.times,
           where(std::ssize(outcome.events), [&](Index i) { return outcome.events[i] == 1; }));
  if (!event_times.empty())
    add_warnings(warnings, late_horizons(spec.horizons, std::ranges::max(event_times)));
  add_warnings(warnings, late_in_strata(spec.horizons, last_events(outcome), cohort));
  add_warnings(warnings, unscored_horizons(spec.horizons, outcome));
  if (cohort.outcome.kind != OutcomeKind::classes && !spec.panel_sizes.empty()) {
    throw input_error(
        "⟦panel-sizes⟧ scores by accuracy, so it is for classes. ⟦fit⟧ with ladder gives the loss "
        "at "
        "each size, and ⟦top⟧ sets one.");
  }
  const FoldPlan plan(spec.folds, cohort, spec.seed, warnings);
  const std::vector<Setting> settings = compared(spec, is_adjusted(cohort));
  for (const Setting& setting : settings)
    setting.method->require_sample_count(cohort.samples * (plan.folds() - 1) / plan.folds());
  const Index tasks = std::ssize(settings) * (plan.fits() + spec.permutations);
  return {{tasks, tasks, std::ssize(settings) * plan.repeats() * cohort.samples, plan.repeats(),
           plan.fits() * leaders_of(spec)},
          warnings,
          notes,
          early_horizons(spec.horizons, event_times)};
}

CvResult run_cv(const CvSpec& spec, const Study& study) {
  CvResult result{.warnings = study.plan(spec).warnings};
  const FoldPlan plan(spec.folds, study, spec.seed);
  const TrainingSet data = study.cohort.training_set(study.samples, spec.seed);
  const std::vector<Setting> settings =
      compared(spec, study.world.from_root(is_adjusted(study.cohort)));
  std::vector<Task> tasks;
  const int of_shuffles = study.world.from_root(shuffles_revision(study.cohort));
  for (const Setting& setting : settings)
    add_tasks(tasks, setting, spec, data, plan, study.revision_of(*setting.method), of_shuffles);
  const Index tasks_a_method = plan.fits() + spec.permutations;
  FinishedFolds folds(leaders_of(spec), scored_horizons(spec.horizons, study.cohort.outcome));
  std::vector<std::vector<Metrics>> shuffles(settings.size());
  std::vector<Scores> scores;
  study.run_tasks(tasks)(sequence(std::ssize(tasks)), [&](Index k, const TaskResult& done) {
    if (k % tasks_a_method < plan.fits()) {
      folds.add(std::get<FoldResult>(done.value));
    } else {
      shuffles[k / tasks_a_method].push_back(std::get<Metrics>(done.value));
    }
    if ((k + 1) % tasks_a_method != 0) return;
    add_method(result, scores, settings[k / tasks_a_method], spec, study.cohort,
               folds.sum_up(plan, study.cohort));
  });
  if (spec.permutations > 0 && !result.methods.empty())
    add_permutation_tests(result, shuffles, study.cohort);
  find_best(result, scores, study.cohort);
  return result;
}

}  // namespace cosift
