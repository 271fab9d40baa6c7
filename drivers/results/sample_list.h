#pragma once

#include "drivers/results/predictions.h"
#include "drivers/results/record.h"
#include "engine/study/predict.h"

namespace cosift {

/// How many of the samples with a known class were called as another.
Index wrong_calls(const PredictionTable& table, const Cohort& cohort);

/// The report's table of predictions, with those that deserve a look first. `labels` are as the
/// file has them, or empty.
void list_predictions(Record& record, const PredictionColumns& columns,
                      const PredictionTable& predictions, const PredictionTable& survival,
                      const Names& labels);

/// That for `predict`, with its counts of calls or its numbers at risk.
void list_samples(Record& record, const PredictionColumns& columns, const PredictResult& result,
                  const Names& labels);

}  // namespace cosift
