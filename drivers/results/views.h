#pragma once

#include "drivers/results/record.h"
#include "engine/study/cv.h"
#include "engine/study/fit.h"
#include "engine/study/predict.h"
#include "engine/study/select.h"
#include "engine/study/sweep.h"
#include "io/model/model_file.h"

namespace cosift {

// Each study's result as files, summary, charts and lines for the console.

/// `stored` is its model as the model file has it.
void write_fit(Record& record, const FitSpec& spec, const FitResult& result, const Cohort& cohort,
               const StoredModel& stored);
/// `labels` are as the file has them, also those that the model lacks; empty if there are none.
void write_predict(Record& record, const PredictSpec& spec, const PredictResult& result,
                   const Cohort& cohort, const StoredModel& stored, const Names& labels);
void write_cv(Record& record, const CvSpec& spec, const CvResult& result, const Cohort& cohort);
void write_sweep(Record& record, const SweepSpec& spec, const SweepResult& result,
                 const Cohort& cohort);
void write_select(Record& record, const SelectSpec& spec, const SelectResult& result,
                  const Cohort& cohort);

}  // namespace cosift
