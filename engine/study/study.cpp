#include "engine/study/study.h"

#include <algorithm>
#include <utility>

#include "engine/methods/catalogue.h"
#include "engine/study/kept_results.h"
#include "engine/study/sites.h"

namespace cosift {

namespace {

// Each task runs when its result is asked for. With no disk to keep large ones on, it
// runs again if it is asked for again.
TaskResults on_demand(const std::vector<Task>& tasks, const Communicator& comm,
                      const Control& control) {
  return [&tasks, comm, control, kept = KeptResults(), has_run = std::vector<bool>(tasks.size())](
             const Indices& positions, const auto& take) mutable {
    for (const Index k : positions) {
      if (has_run[k] && comm.from_root(kept.find(k) != nullptr)) {
        comm.on_root([&] { take(k, *kept.find(k)); });
        continue;
      }
      control.stop.check(comm);
      const Control own = has_run[k] ? Control{.stop = control.stop} : control;
      TaskResult result = tasks[k].attempt(own.step(k, std::ssize(tasks)));
      has_run[k] = true;
      comm.on_root([&] {
        take(k, result);
        kept.offer(k, std::move(result));
      });
    }
  };
}

void check_panel_options(const Method& method, const Recipe& recipe) {
  if (recipe.panel_totals && recipe.top.value_or(0) < 2)
    throw input_error("⟦totals=panel⟧ needs a panel of two genes or more. Give its size as ⟦top⟧.");
  const Index included = std::ssize(recipe.preparation.included);
  if (!method.uses_top() && (recipe.panel_totals || (included > 0 && !method.keeps_all_genes))) {
    throw input_error(
        "{} takes no panel size, and cannot honour ⟦{}⟧. Use ⟦method=ladder⟧ with ⟦top⟧.",
        method.name, recipe.panel_totals ? "totals=panel" : "include");
  }
  if (included > 0 && method.fits_panels() && !recipe.top)
    throw input_error("⟦include⟧ names genes that a panel must have. Give its size as ⟦top⟧.");
  if (method.uses_top() && included > recipe.top.value_or(default_top)) {
    throw input_error(
        "⟦include⟧ names {} genes, and ⟦top⟧, which counts them too, is {}. Raise it.", included,
        recipe.top.value_or(default_top));
  }
}

void check_penalty_factors(const Method& method, const std::vector<double>& factors) {
  using Taken = Method::PenaltyFactors;
  if (factors.empty()) return;
  if (method.penalty_factors == Taken::none) {
    throw input_error("{} cannot honour ⟦penalty-factor⟧. Use ladder, ridge, lasso or elastic-net.",
                      method.name);
  }
  if (!std::ranges::all_of(factors, [](double factor) { return factor >= 0; }))
    throw input_error("⟦penalty-factor⟧ takes numbers of 0 or more. Correct the others.");
  if (std::ranges::none_of(factors,
                           [](double factor) { return factor > 0 && std::isfinite(factor); }))
    throw input_error(
        "⟦penalty-factor⟧ leaves no gene with a penalty. Give some a number above 0.");
  if (method.penalty_factors == Taken::positive && std::ranges::min(factors) == 0) {
    throw input_error(
        "{} takes no ⟦penalty-factor⟧ of 0. Give a small one, or ⟦include⟧ such genes in a panel.",
        method.name);
  }
}

}  // namespace

Study Study::in_turn(const Cohort& cohort, const Samples& samples, const Control& control) {
  const auto run = [control, comm = samples.comm](const std::vector<Task>& tasks) {
    return on_demand(tasks, comm, control);
  };
  return {samples.comm, cohort, samples, run, control.stop};
}

std::vector<TaskResult> Study::results_of(const std::vector<Task>& tasks) const {
  std::vector<TaskResult> results;
  run_tasks(tasks)(sequence(std::ssize(tasks)), [&](Index /*position*/, const TaskResult& result) {
    results.push_back(result);
  });
  return results;
}

void Study::on_first_team(const TrainingSet& data, const Preparation& preparation,
                          const std::function<void(const TrainingSet&)>& work) const {
  world.together([&] {
    if (samples.comm.from_root(world.is_root())) work(prepared(data, preparation));
  });
}

void check_class_count(const Cohort& cohort) {
  if (std::ssize(cohort.outcome.classes) <= most_classes) return;
  throw input_error(
      "⟦labels⟧ has {} classes, and the most is {}. Is it an ID or a number? Give classes, or "
      "merge some.",
      cohort.outcome.classes.size(), most_classes);
}

Names review(std::span<const Setting> settings, const Recipe& recipe) {
  if (settings.empty()) throw input_error("⟦method⟧ names no method. Give at least one.");
  if (recipe.top) require_within(gene_counts, *recipe.top, "⟦top⟧");
  require_within({0, gene_counts.most}, recipe.preparation.top_variance, "⟦top-variance⟧");
  require_within({0, gene_counts.most}, recipe.preparation.least_samples, "⟦min-samples⟧");
  Names warnings;
  for (const Setting& setting : settings) {
    check_panel_options(*setting.method, recipe);
    check_penalty_factors(*setting.method, recipe.preparation.penalty_factors);
    if (setting.method->review != nullptr)
      add_warnings(warnings, setting.method->review(setting.params));
    if (recipe.top && !setting.method->uses_top())
      warnings.push_back(fmt::format(
          "{} chooses its own number of genes, and ignores ⟦top⟧. For a panel of a given size, use "
          "⟦method=ladder⟧.",
          setting.method->name));
  }
  return warnings;
}

Names check_learning(std::span<const Setting> settings, const Recipe& recipe,
                     const Cohort& cohort) {
  check_class_count(cohort);
  cohort.check_learnable();
  for (const Setting& setting : settings) require_outcome(*setting.method, cohort.outcome.kind);
  if (cohort.outcome.kind != OutcomeKind::classes && (recipe.calibrate || recipe.balance))
    throw input_error("⟦{}⟧ is for classes. Leave it out.",
                      recipe.calibrate ? "calibrate" : "balance");
  check_calling(recipe.threshold.has_value(), recipe.unassigned, cohort.outcome.kind,
                std::ssize(cohort.outcome.classes));
  if (recipe.withholds_atypical) require_classes_for_typicality(cohort.outcome.class_count());
  if (recipe.panel_totals && !cohort.outcome.studies.empty())
    throw input_error(
        "⟦totals=panel⟧ and ⟦study-column⟧ scale the values in different ways. Choose one.");
  Names notes = notes_on_held_out_studies(cohort);
  if (std::ranges::count(settings, default_setting().method, &Setting::method) > 0) return notes;
  for (const Setting& setting : settings) {
    if (setting.method->advice != nullptr) add_warnings(notes, setting.method->advice(cohort));
  }
  return notes;
}

void check_calling(bool has_threshold, double least_probability, OutcomeKind outcome,
                   Index classes) {
  if (outcome != OutcomeKind::classes && (has_threshold || least_probability != 0))
    throw input_error("⟦{}⟧ is for classes. Leave it out.",
                      has_threshold ? "threshold" : "unassigned");
  if (has_threshold && classes > 2) {
    throw input_error(
        "⟦threshold⟧ cuts two classes, and there are {}. Leave it out; ⟦unassigned⟧ withholds "
        "doubtful calls among any number.",
        classes);
  }
  const bool can_withhold = least_probability * real(classes) > 1 && least_probability < 1;
  if (least_probability != 0 && !can_withhold) {
    throw input_error(
        "⟦unassigned⟧ is {:g}, and the largest of {} probabilities is from {:.3g} to 1. Give a "
        "value between those.",
        least_probability, classes, 1 / real(classes));
  }
}

void require_classes_for_typicality(Index classes) {
  if (classes >= 3) return;
  throw input_error("⟦unassigned=atypical⟧ is for three or more classes. Leave it out{}.",
                    classes == 2 ? ", or give a probability" : "");
}

Names ignored_by(std::span<const Setting> settings, const Cohort& cohort) {
  Names warnings = review_sites(cohort);
  for (const Setting& setting : settings) {
    const Method& method = *setting.method;
    if (!method.is_unsupervised() && !std::holds_alternative<LabelledRanker>(method.run)) continue;
    for (const auto& [option, is_given] :
         {std::pair(cohort.has_offset ? "offset" : "covariates", cohort.has_own_covariates()),
          {"strata", !cohort.level_names.empty()},
          {"weights", !cohort.outcome.weights.empty()}}) {
      if (is_given)
        warnings.push_back(fmt::format(
            "{} ignores ⟦{}⟧ when it ranks the genes; only the model of the chosen ones uses that.",
            method.name, option));
    }
  }
  return warnings;
}

void note_convergence(Names& warnings, const Setting& setting, bool converged) {
  if (converged) return;
  add_warnings(warnings,
               {fmt::format("{} stopped short of its tolerance, so its results are approximate.",
                            setting.method->name)});
}

void add_warnings(Names& warnings, const Names& more) {
  for (const std::string& warning : more) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

}  // namespace cosift
