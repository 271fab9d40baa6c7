#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "drivers/commands/recorded_run.h"
#include "drivers/run/cohort_file.h"
#include "engine/study/study.h"

namespace cosift {

/// What fit, cv, sweep and select share: a cohort from a file, read by teams, whose tasks can be
/// resumed.
class CohortRun {
 public:
  /// Collective. Claims DIR and reads the annotations. `warnings` are those of the spec's review.
  CohortRun(const Context& context, std::vector<Setting> settings, const Names& warnings,
            CohortOptions::LabelUse use);

  const CohortFile& input() const { return input_; }

  /// Collective. Plans the spec, reads the matrix, runs the study and has the root write its
  /// result. A dry run ends after the plan, and a finished run that is resumed after the reading.
  template <class Spec, class Result, class Write>
  void run(const std::string& activity, Spec spec, Result (*study)(const Spec&, const Study&),
           Write write) {
    const auto make_plan = [&] { return plan_of(spec, input_.cohort()); };
    const auto take_genes = [&] {
      spec.recipe.preparation.included = input_.genes().included;
      spec.recipe.preparation.penalty_factors = input_.genes().penalty_factors;
    };
    take_genes();
    if (!start(make_plan)) return;
    take_genes();  // The checks may have taken columns out.
    spec.recipe.preparation.first_duplicate = input_.genes().first_duplicate;
    double& bar = spec.recipe.preparation.least_value;
    if (input_.genes().loading.transform != Transform::none) bar = std::log2(1 + bar);
    const Result result = study(spec, study_for(activity));
    finish(result.warnings, [&](Record& record) { write(record, spec, result, input_.cohort()); });
  }

 private:
  bool start(const std::function<StudyPlan()>& make_plan);
  Study study_for(const std::string& activity) const;
  void finish(const Names& warnings, const std::function<void(Record&)>& write);

  Context context_;
  std::vector<Setting> settings_;
  Resources resources_;
  std::unique_ptr<RecordedRun> recorded_;  // None in a dry run.
  CohortFile input_;
  std::unique_ptr<Teams> teams_;
  std::unique_ptr<Samples> samples_;
};

}  // namespace cosift
