#pragma once

#include <vector>

#include "io/hdf5/writer.h"
#include "io/model/model_file.h"

namespace cosift {

// A linear model in a group of a model file. `stored` has its classes, features and covariates.

void write_linear_model(const hdf5::Output& root, const LinearModel& model,
                        const StoredModel& stored);
LinearModel read_linear_model(const hdf5::Node& root, const StoredModel& stored);

/// These refuse a model file as damaged.
void require_sound(bool sound, const hdf5::Node& node);
std::vector<double> finite_numbers(const hdf5::Node& node, std::size_t count);

}  // namespace cosift
