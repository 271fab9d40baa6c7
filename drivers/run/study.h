#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "drivers/run/plan.h"
#include "drivers/run/record.h"
#include "drivers/run/runner.h"
#include "engine/models/pipeline.h"

namespace cosift {

/// What fit, cv, sweep and select share: a cohort, read by teams, and tasks that can be resumed.
class Study {
 public:
  /// Collective. Claims DIR and reads the annotations.
  Study(const Context& context, std::vector<Setting> settings, Cohort::LabelUse use);

  /// Collective. Plans the teams and reads the matrix. Says whether there is work to do: there is
  /// none in a dry run, or in resuming a finished one.
  bool start(Workload workload);

  /// Collective. The results are on the root.
  std::vector<TaskResult> run(const std::vector<Task>& tasks, const std::string& activity);

  /// Collective. Work for the root's team alone, on the data as the recipe prepares it.
  void on_first_team(const std::function<void(const TrainingSet&)>& work) const;

  const Context& context() const { return context_; }
  const Cohort& cohort() const { return cohort_; }
  const Recipe& recipe() const { return recipe_; }
  const TrainingSet& data() const { return *data_; }
  RunRecord& record() { return *record_; }

 private:
  Context context_;
  std::vector<Setting> settings_;
  Recipe recipe_;
  std::unique_ptr<RunRecord> record_;  // None in a dry run.
  Cohort cohort_;
  std::unique_ptr<Teams> teams_;
  std::unique_ptr<TrainingSet> data_;
};

}  // namespace cosift
