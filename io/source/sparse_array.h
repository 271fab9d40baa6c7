#pragma once

#include <string>

#include "io/hdf5/node.h"
#include "io/source/source.h"

namespace cosift {

/// A group with data, indices and indptr, compressed by row or by column. Its structure is checked
/// as it is read. Entries may be unsorted, and repeated ones are summed.
StoredMatrix sparse_array(const hdf5::Node& group, const Indices& shape, bool by_row,
                          const std::string& indices = "indices",
                          const std::string& pointers = "indptr");

}  // namespace cosift
