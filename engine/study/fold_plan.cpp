#include "engine/study/fold_plan.h"

#include <algorithm>
#include <utility>

#include "engine/evaluate/intervals.h"
#include "engine/methods/catalogue.h"
#include "engine/models/sample_groups.h"
#include "engine/study/assessment.h"
#include "engine/study/matched_shuffle.h"
#include "engine/study/sites.h"

namespace cosift {
namespace {

Index units_of(const Cohort& cohort) {
  return cohort.outcome.groups.empty() ? cohort.samples
                                       : std::ssize(members_of(cohort.outcome.groups));
}

int fold_count(const FoldSpec& spec, const Cohort& cohort) {
  if (!cohort.folds.empty()) return static_cast<int>(cohort.fold_names.size());
  const Index units = units_of(cohort);
  // The user chose the count without knowing of groups that the checks found.
  const bool is_each_alone = spec.leave_one_out || (cohort.has_found_groups && units < spec.count);
  return static_cast<int>(is_each_alone ? units : spec.count);
}

// Risks are compared within a fold, so each needs an event and a sample to compare it with.
void require_events(const FoldSpec& spec, const Cohort& cohort, int folds) {
  if (spec.leave_one_out || folds == cohort.samples) {
    throw input_error(
        "risks from different folds cannot be compared, so survival cannot be cross-validated by "
        "leaving one out. Use fewer folds, with ⟦folds⟧.");
  }
  const Index events = cohort.outcome.event_count();
  if (events >= folds) return;
  throw input_error("{} has {}, fewer than the {} folds. {}", cohort.outcome_name,
                    counted(events, "event"), folds,
                    events < 2             ? "A cross-validation needs at least two."
                    : cohort.folds.empty() ? fmt::format("Set ⟦folds⟧ to {} or less.", events)
                                           : "Merge some folds of ⟦own_folds⟧.");
}

// Collective. On the root, which has all the outcomes. What the covariates explain of them stays.
Outcome shuffle_of(const Outcome& all, const TrainingSet& data, std::uint64_t seed, Index number,
                   const Recipe& recipe, StopToken stop) {
  const Communicator& team = data.samples.comm;
  if (data.covariates.empty()) {
    if (!team.is_root()) return {};
    return all.sites().empty()
               ? all.shuffled(seed, number)
               : shuffled_among_alike(all, {1, std::vector(all.size(), 0.0)}, seed, number);
  }
  const Fit alone =
      fit_model(data, covariates_alone(), {.preparation = {.impute = recipe.preparation.impute}},
                {.stop = stop});
  const PredictionTable expected =
      predictions(alone.model, data.samples, data.covariates).gathered(team);
  return team.is_root() ? shuffled_among_alike(all, expected, seed, number) : Outcome();
}

}  // namespace

Names notes_on_intervals(const Cohort& cohort) {
  const Index units = units_of(cohort);
  if (units < cohort.samples && units < least_groups) {
    return {
        fmt::format("The samples come from {}, too few for an interval, which needs {}.{}",
                    counted(units, "group"), least_groups,
                    units == 2 ? " Each model learns from one, so any inner folds part it." : "")};
  }
  if (units < cohort.samples) {
    return {fmt::format("The intervals count the {} as independent, and not the {} samples.",
                        counted(units, "group"), cohort.samples)};
  }
  if (!cohort.outcome.groups.empty() || cohort.folds.empty() ||
      cohort.folds == cohort.outcome.studies)
    return {};
  return {
      "⟦own_folds⟧ sets only the folds, so the intervals take every sample as independent. If a "
      "patient has several, add ⟦groups⟧. The intervals then count patients, and any inner folds "
      "keep each patient's samples together, which can change the predictions."};
}

FoldPlan::FoldPlan(const FoldSpec& spec, const Cohort& cohort, std::uint64_t seed, Names& warnings)
    : cohort_(cohort), folds_(fold_count(spec, cohort)), repeats_(spec.repeats), seed_(seed) {
  require_within(fold_counts, spec.count, "⟦folds⟧");
  require_within(repeat_counts, spec.repeats, "⟦repeats⟧");
  const bool are_given = !cohort.folds.empty();
  const Index units = units_of(cohort);
  if (spec.leave_one_out && are_given)
    throw input_error(
        "⟦own_folds⟧ gives the folds, so it cannot go with leaving one out. Choose one.");
  if ((spec.leave_one_out || are_given) && repeats_ > 1)
    throw input_error(
        "these folds are fixed, so every repeat would be the same. Leave ⟦repeats⟧ out.");
  if (folds_ < 2 || units < 2)
    throw input_error("all samples are in one fold or group. Check ⟦own_folds⟧ and ⟦groups⟧.");
  if (folds_ > units && !are_given) {
    throw input_error("{} folds need as many {}, and there are {}. Set ⟦folds⟧ to {} or less.",
                      folds_, cohort.outcome.groups.empty() ? "samples" : "groups", units, units);
  }
  if (folds_ < spec.count && !are_given && !spec.leave_one_out)
    warnings.push_back(fmt::format("with only {0} individuals, there are {0} folds.", folds_));
  if (cohort.outcome.kind == OutcomeKind::survival) require_events(spec, cohort, folds_);
  if (are_given || !cohort.outcome.groups.empty()) check_given_folds(warnings);
  const Indices sizes = cohort.class_sizes();
  if (const auto lone = std::ranges::find(sizes, 1); lone != sizes.end()) {
    throw input_error(
        "only one sample has the class '{}', so the fold that holds it out cannot learn it. Leave "
        "the class out.",
        cohort.outcome.classes[lone - sizes.begin()]);
  }
  if (spec.leave_one_out) return;
  add_warnings(warnings,
               cohort.small_classes(
                   folds_, fmt::format("some of the {} folds hold none of it, and its figures are "
                                       "rough",
                                       folds_)));
}

FoldPlan::FoldPlan(const FoldSpec& spec, const Study& study, std::uint64_t seed)
    : cohort_(study.cohort),
      folds_(study.world.from_root(fold_count(spec, study.cohort))),
      repeats_(spec.repeats),
      seed_(seed) {}

void FoldPlan::check_given_folds(Names& warnings) const {
  const std::vector<int> fold_of = folds_of(cohort_.outcome, 0);
  check_studies_in(fold_of, cohort_);
  for (const Indices& group : members_of(cohort_.outcome.groups)) {
    const auto stray =
        std::ranges::find_if(group, [&](Index i) { return fold_of[i] != fold_of[group[0]]; });
    if (stray == group.end()) continue;
    throw input_error(
        "⟦own_folds⟧ puts the samples '{}' and '{}', which are of one group, in different folds. "
        "Correct the folds.",
        cohort_.sample_name(group[0]), cohort_.sample_name(*stray));
  }
  for (const Indices& members : members_of(cohort_.outcome.sampling_strata())) {
    if (distinct(pick(fold_of, members)).size() > 1) continue;
    if (cohort_.outcome.kind != OutcomeKind::classes) {
      if (cohort_.outcome.subset(members).event_count() == 0) continue;
      throw input_error(
          "all events are in one fold, whose model has none to learn from. Check ⟦own_folds⟧ and "
          "⟦groups⟧.");
    }
    const std::string problem =
        fmt::format("all samples of class '{}' are in one fold, whose model cannot learn it.",
                    cohort_.outcome.classes[cohort_.outcome.labels[members[0]]]);
    if (cohort_.outcome.classes.size() == 2)
      throw input_error("{} Check ⟦own_folds⟧ and ⟦groups⟧.", problem);
    warnings.push_back(problem);
  }
}

std::vector<int> FoldPlan::folds_of(const Outcome& outcome, Index repeat) const {
  return cohort_.folds.empty() ? stratified_folds(outcome.sampling_strata(), folds_, seed_, repeat,
                                                  outcome.groups, outcome.sites())
                               : cohort_.folds;
}

std::string FoldPlan::name_of(Index fit) const {
  return fmt::format("repeat{}-fold{}", fit / folds_ + 1, fit % folds_ + 1);
}

Split FoldPlan::split(const Samples& samples, Index fit) const {
  if (const Index repeat = fit / folds_; samples.comm.is_root() && repeat != dealt_repeat_) {
    dealt_ = folds_of(cohort_.outcome, repeat);
    dealt_repeat_ = repeat;
  }
  return Split::of(samples.comm.scatter(dealt_, samples.local_count()),
                   static_cast<int>(fit % folds_));
}

Metrics FoldPlan::run_permutation(const TrainingSet& data, Index number, const Setting& setting,
                                  const Recipe& recipe, const Control& control) const {
  const Communicator& team = data.samples.comm;
  const Outcome all = shuffle_of(cohort_.outcome, data, seed_, number, recipe, control.stop);
  TrainingSet shuffled = data;
  shuffled.outcome = all.scattered(team, data.samples.local_count());
  std::vector<Scores> scores;
  for (Index repeat = 0; repeat < repeats_; ++repeat) {
    const std::vector<int> fold_of = team.scatter(
        team.is_root() ? folds_of(all, repeat) : std::vector<int>(), data.samples.local_count());
    const auto split_of = [&](int fold) { return Split::of(fold_of, fold); };
    const Repeat found = predict_held_out(shuffled, folds_, split_of, setting, recipe,
                                          control.step(repeat, repeats_));
    const PredictionTable table = found.out_of_fold();
    Metrics metrics = scores_of(table, all, found.fold_of).metrics;
    if (repeat == 0 && all.kind == OutcomeKind::survival)
      metrics["log_rank"] = log_rank_of_groups(table, all, found.fold_of).value_or(1);
    scores.push_back({std::move(metrics), {}});
  }
  return mean_scores(scores).metrics;
}

std::vector<Repeat> FoldPlan::collect(std::vector<FoldResult> outcomes) const {
  std::vector<Repeat> repeats;
  for (Index r = 0; r < repeats_; ++r) {
    const auto first = std::make_move_iterator(outcomes.begin() + r * folds_);
    repeats.push_back({folds_of(cohort_.outcome, r), {first, first + folds_}});
  }
  return repeats;
}

}  // namespace cosift
