#pragma once

#include <functional>
#include <string>

#include "engine/matrix/row_matrix.h"
#include "io/hdf5/node.h"
#include "io/source/source.h"

namespace cosift {

/// An HDF5 dataset that is read a few megabytes at a time. Refuses one that is not a matrix of
/// numbers. Integers become float if all of those read are exact in it, and double otherwise.
StoredMatrix dense_array(const hdf5::Node& array);

/// "float32", "int16".
std::string value_type_name(const hdf5::Node& array);

/// Reads in float, or in double if that is needed to hold the array's values.
RowMatrix in_least_precision(const hdf5::Node& array,
                             const std::function<RowMatrix(bool wide)>& read);

}  // namespace cosift
