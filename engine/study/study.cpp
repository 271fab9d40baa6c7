#include "engine/study/study.h"

#include <algorithm>

namespace cosift {

Study Study::in_turn(const Cohort& cohort, const Samples& samples, const Control& control) {
  const auto run = [control, comm = samples.comm](const std::vector<Task>& tasks) {
    std::vector<TaskResult> results;
    for (const Task& task : tasks) {
      control.stop.check(comm);
      results.push_back(task.attempt(control.step(std::ssize(results), std::ssize(tasks))));
    }
    return results;
  };
  return {samples.comm, cohort, samples, run, control.stop};
}

void Study::on_first_team(const TrainingSet& data, const Preparation& preparation,
                          const std::function<void(const TrainingSet&)>& work) const {
  world.together([&] {
    if (samples.comm.from_root(world.is_root())) work(prepared_set(data, preparation));
  });
}

Names review(std::span<const Setting> settings, const Recipe& recipe) {
  if (settings.empty()) throw input_error("⟦method⟧ names no method. Give at least one.");
  require_within(gene_counts, recipe.top, "⟦top⟧");
  require_within({0, gene_counts.most}, recipe.preparation.top_variance, "⟦top-variance⟧");
  require_within({0, gene_counts.most}, recipe.preparation.least_samples, "⟦min-samples⟧");
  Names warnings;
  for (const Setting& setting : settings) {
    if (setting.method->review != nullptr)
      add_warnings(warnings, setting.method->review(setting.params));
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
