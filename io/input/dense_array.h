#pragma once

#include "engine/base/progress.h"
#include "engine/matrix/row_matrix.h"
#include "io/hdf5/node.h"

namespace cosift {

/// Refuses an HDF5 dataset that is not a matrix of numbers.
void require_numeric_matrix(const hdf5::Node& array);

/// "float32", "int16".
std::string value_type_name(const hdf5::Node& array);

/// Reads rising rows and columns of a numeric matrix, a few megabytes at a time. Integers become
/// float if all of those read are exact in it, and double otherwise.
RowMatrix read_dense(const hdf5::Node& array, const Indices& rows, const Indices& columns,
                     const Progress& progress);

}  // namespace cosift
