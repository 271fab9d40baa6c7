#pragma once

#include <string>

#include "io/source/source.h"

namespace cosift {

/// What a file has along one side of its matrix.
struct Side {
  Index length = 0;
  Names names = {};
  std::string title = {};       ///< What the file calls those names.
  Names annotation_names = {};  ///< Of the annotations that have a value for each of them.
};

/// Sets which side of `source` holds the samples, and notes why. Refuses if nothing settles it.
void orient(Source& source, const Side& rows, const Side& columns, const ReadOptions& options,
            const std::string& file);

}  // namespace cosift
