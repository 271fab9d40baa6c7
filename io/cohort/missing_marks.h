#pragma once

#include <string>
#include <vector>

#include "io/source/annotation.h"

namespace cosift {

/// Which values of a sample annotation stand for no value. An empty one always does. A few marks
/// are values too, as the genotype `null` is; for those the rest of the column decides.
struct MissingMarks {
  Names added = {};  ///< Missing, beside the usual marks.
  Names kept = {};   ///< Values, whatever they look like.

  /// The column's values, normalised, and empty where they are missing.
  Names known_values(const Annotation& column) const;

  /// The marks that the column has.
  Names found_in(const Annotation& column) const;

  /// Those of `kept` that are numbers.
  std::vector<double> real_numbers() const;

  /// Names what is taken as missing in the column, and the marks that are not.
  void explain(const Annotation& column, Names& notes, Names& warnings) const;
};

}  // namespace cosift
