#pragma once

#include "engine/checks/finding.h"
#include "engine/checks/training_profile.h"
#include "engine/models/rescaling.h"

namespace cosift {

// New samples and genes whose zeros stand for no measurement.

/// Whether a row has only gaps and zeros, or else is long and has one value throughout.
bool is_blank_row(const RowMatrix& matrix, Index row);

/// Whether a sample with a zero in each of so many genes has failed. One without a mutation, or
/// without any of a few markers, has not.
bool are_zeros_a_failure(const TrainingProfile& profile, Index genes);

Finding no_call_for_empty(const Cohort& cohort, const Indices& empty);

/// The rising columns of a model that have more zeros in `count` new samples than training allows.
Indices zero_filled_columns(const LinearModel& model, const TrainingProfile& profile,
                            const ObservedMoments& moments, Index count);

Finding zero_filled_finding(const Names& genes);

}  // namespace cosift
