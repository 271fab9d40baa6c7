#pragma once

#include <string>

#include "io/source/source.h"

namespace cosift {

/// The numbers of rows and columns that a Matrix Market file claims.
Indices matrix_market_shape(const std::string& file);

/// Checks all of its entries, and holds none: each read parses them again. They may be unsorted,
/// and repeated ones are summed. Takes memory for each claimed column, so check the shape first.
StoredMatrix matrix_market(const std::string& file, const Progress& progress, Names& warnings);

}  // namespace cosift
