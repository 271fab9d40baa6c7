#pragma once

#include <span>

#include "drivers/run/cohort.h"
#include "drivers/run/fold_plan.h"
#include "drivers/run/json.h"
#include "drivers/run/study.h"
#include "engine/evaluate/cross_validation.h"
#include "io/output/result_folder.h"
#include "io/output/table.h"
#include "io/output/text_file.h"

namespace cosift {

/// Writes predictions.tsv and features.tsv of cross-validations, one after another. For the root.
class ValidationWriter {
 public:
  ValidationWriter(Study& study, const FoldPlan& plan, ResultFolder& folder);

  /// Also adds the details to `result`, whose `method` names the rows.
  void add(Json& result, std::span<const Repeat> repeats, const CvSummary& summary);
  void finish();

 private:
  Study& study_;
  const FoldPlan& plan_;
  ResultFolder& folder_;
  TsvWriter predictions_;
  Table& features_;
};

CvSummary summarise(const Cohort& cohort, std::span<const Repeat> repeats);

}  // namespace cosift
