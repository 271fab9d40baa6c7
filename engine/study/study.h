#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/checks/finding.h"
#include "engine/cohort/cohort.h"
#include "engine/evaluate/outcome_scores.h"
#include "engine/study/task.h"

namespace cosift {

/// The size of a study.
struct Workload {
  Index tasks = 1;
  Index long_tasks = 1;       ///< More teams than these would leave some idle.
  Index predictions = 0;      ///< Held-out samples, over all tasks, that the root holds at once.
  Index repeats = 0;          ///< Of its cross-validations; zero if it has none.
  Index leaders = 0;          ///< Features that the root holds at once, as the best of the folds.
  bool has_controls = false;  ///< Whether it also clusters by all genes, and ranks by the controls.
};

/// What can be said of a study before its matrix is read. Each kind of spec has a `plan_of`, which
/// refuses what cannot be done; and a `review`, the part of that which needs no cohort. Running a
/// spec calls both, so a front end calls them only to fail early.
struct StudyPlan {
  Workload workload = {};
  Names warnings = {};
  Names notes = {};  ///< Advice.
  Findings findings = {};
};

/// What a spec is run on. The ranks form teams, each with one copy of the samples. Results are on
/// the root of `world`.
struct Study {
  Communicator world;
  const Cohort& cohort;  ///< As the root of each team has it.
  Samples samples;       ///< This rank's rows of its team's copy.
  TaskRunner run_tasks;
  StopToken stop = {};

  /// All ranks as one team, which does the tasks in turn.
  static Study in_turn(const Cohort& cohort, const Samples& samples, const Control& control = {});

  /// Collective. The root's plan for a spec.
  template <class Spec>
  StudyPlan plan(const Spec& spec) const {
    StudyPlan made;
    world.on_root([&] { made = plan_of(spec, cohort); });
    return made;
  }

  /// Collective. That of a method on this cohort.
  int revision_of(const Method& method) const { return world.from_root(method.revision(cohort)); }

  /// Collective. Runs a few tasks, and gives the root all their results.
  std::vector<TaskResult> results_of(const std::vector<Task>& tasks) const;

  /// Collective. Work for the root's team alone, on the data as `preparation` leaves it.
  void on_first_team(const TrainingSet& data, const Preparation& preparation,
                     const std::function<void(const TrainingSet&)>& work) const;
};

constexpr IntegerRange gene_counts{1, 2'000'000'000};
/// Each class gets a model or a cluster. A label with more is an ID or a number.
constexpr Index most_classes = 1000;

void check_class_count(const Cohort& cohort);

/// Refuses settings that contradict themselves and a recipe out of range, and returns warnings.
Names review(std::span<const Setting> settings, const Recipe& recipe);

/// Refuses a cohort that cannot be learned from by these methods and this recipe, and returns
/// notes.
Names check_learning(std::span<const Setting> settings, const Recipe& recipe, const Cohort& cohort);

/// Refuses a threshold or a least probability that these outcomes cannot take.
void check_calling(bool has_threshold, double least_probability, OutcomeKind outcome,
                   Index classes);

/// Refuses to withhold the calls of atypical samples among fewer than three classes.
void require_classes_for_typicality(Index classes);

/// Warnings of what the cohort has that adds nothing, or that some method leaves unused.
Names ignored_by(std::span<const Setting> settings, const Cohort& cohort);

/// Adds a warning if a method did not converge.
void note_convergence(Names& warnings, const Setting& setting, bool converged);

/// Adds those of `more` that are new.
void add_warnings(Names& warnings, const Names& more);

}  // namespace cosift
