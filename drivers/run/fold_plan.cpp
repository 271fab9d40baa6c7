#include "drivers/run/fold_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "drivers/commands/options.h"
#include "drivers/run/saved.h"
#include "engine/base/folds.h"
#include "engine/evaluate/intervals.h"

namespace cosift {

FoldPlan::FoldPlan(const Context& context, const Cohort& cohort)
    : cohort_(cohort),
      repeats_(context.arguments.integer("repeats", {1, 10'000})),
      seed_(options::seed_of(context.arguments)) {
  const Arguments& arguments = context.arguments;
  context.comm.on_root([&] {
    const Clinical& clinical = cohort.clinical();
    const bool grouped = !clinical.groups.empty();
    const Index units = grouped ? std::ssize(members_of(clinical.groups)) : cohort.samples();
    const bool one_out = arguments.has("leave-one-out") || arguments.text("folds") == "loo";
    folds_ = static_cast<int>(!clinical.folds.empty() ? std::ssize(cohort.fold_names())
                              : one_out               ? units
                                                      : arguments.integer("folds", {2, 1'000'000}));
    if (one_out && !clinical.folds.empty())
      throw input_error(
          "--fold-column gives the folds, so it cannot go with leaving one out. Choose one.");
    if ((one_out || !clinical.folds.empty()) && repeats_ > 1) {
      throw input_error(
          "these folds are fixed, so every repeat would be the same. Leave --repeats out.");
    }
    if (folds_ < 2 || units < 2)
      throw input_error(
          "all samples are in one fold or group. Check --fold-column and --group-column.");
    if (folds_ > units && clinical.folds.empty()) {
      throw input_error("{} folds need as many {}, and there are {}. Set --folds to {} or less.",
                        folds_, grouped ? "groups" : "samples", units, units);
    }
    check(context);
    if (one_out) return;
    cohort.warn_of_small_classes(
        context.console, folds_,
        fmt::format("some of the {} folds hold none of it, and its figures are rough", folds_));
  });
  folds_ = context.comm.from_root(folds_);
}

void FoldPlan::check(const Context& context) const {
  const Clinical& clinical = cohort_.clinical();
  if (clinical.groups.empty() && clinical.folds.empty()) return;
  const std::vector<int> fold_of = folds_of(clinical.labels, 0);
  for (const Indices& group : members_of(clinical.groups)) {
    const auto stray =
        std::ranges::find_if(group, [&](Index i) { return fold_of[i] != fold_of[group[0]]; });
    if (stray == group.end()) continue;
    throw input_error(
        "--fold-column puts the samples '{}' and '{}', which are of one group, in different folds. "
        "Correct the folds.",
        cohort_.sample_name(group[0]), cohort_.sample_name(*stray));
  }
  for (const Indices& members : members_of(clinical.labels)) {
    if (distinct(pick(fold_of, members)).size() > 1) continue;
    const std::string problem =
        fmt::format("all samples of class '{}' are in one fold, whose model cannot learn it.",
                    cohort_.classes()[clinical.labels[members[0]]]);
    if (cohort_.classes().size() == 2)
      throw input_error("{} Check --fold-column and --group-column.", problem);
    context.console.warn(problem);
  }
}

std::vector<int> FoldPlan::folds_of(const std::vector<int>& labels, Index repeat) const {
  const Clinical& clinical = cohort_.clinical();
  return clinical.folds.empty() ? stratified_folds(labels, folds_, seed_, repeat, clinical.groups)
                                : clinical.folds;
}

std::string FoldPlan::fold_name(int fold) const {
  return cohort_.fold_names().empty() ? std::to_string(fold + 1) : cohort_.fold_names()[fold];
}

Split FoldPlan::split(const Samples& samples, Index repeat, int fold) const {
  const std::vector<int> all =
      samples.comm.is_root() ? folds_of(cohort_.clinical().labels, repeat) : std::vector<int>();
  return Split::of(samples.comm.scatter(all, samples.local_count()), fold);
}

Metrics FoldPlan::run_permutation(const TrainingSet& data, Index number, const Setting& setting,
                                  const Recipe& recipe, const Control& control) const {
  const Communicator& team = data.samples.comm;
  const Clinical& clinical = cohort_.clinical();
  const std::vector<int> labels =
      team.is_root() ? shuffled_labels(clinical.labels, clinical.groups, seed_, number)
                     : std::vector<int>();
  TrainingSet shuffled = data;
  shuffled.labels = team.scatter(labels, data.samples.local_count());
  std::vector<Scores> scores;
  for (Index repeat = 0; repeat < repeats_; ++repeat) {
    const std::vector<int> fold_of = team.scatter(
        team.is_root() ? folds_of(labels, repeat) : labels, data.samples.local_count());
    std::vector<Split> splits;
    for (int fold = 0; fold < folds_; ++fold) splits.push_back(Split::of(fold_of, fold));
    scores.push_back(
        {cross_validate(shuffled, splits, setting, recipe, control.step(repeat, repeats_)), {}});
  }
  return mean_scores(scores).metrics;
}

std::vector<Repeat> FoldPlan::collect(std::span<const TaskResult> results) const {
  std::vector<Repeat> repeats;
  for (Index r = 0; r < repeats_; ++r) {
    Repeat& repeat = repeats.emplace_back(Repeat{folds_of(cohort_.clinical().labels, r), {}});
    for (const TaskResult& result : results.subspan(r * folds_, folds_))
      repeat.folds.push_back(restore_fold(result.values));
  }
  return repeats;
}

}  // namespace cosift
