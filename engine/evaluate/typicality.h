#pragma once

#include "engine/models/linear_model.h"

namespace cosift {

/// Collective. What each class of the root's model looks like in the samples that it was fitted on.
/// Nothing is learned for fewer than three classes.
Typicality learn_typicality(const LinearModel& model, TrainingSet training);

/// As `predictions`, and with each sample's typicality if the model has learned any: the cosine
/// between the sample and the mean of its likeliest class, over the usual cosine in that class.
PredictionTable predictions_with_typicality(const LinearModel& model, const Samples& samples,
                                            const Covariates& covariates);

}  // namespace cosift
