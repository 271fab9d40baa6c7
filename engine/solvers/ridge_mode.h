#pragma once

#include <optional>

#include "engine/parallel/control.h"
#include "engine/solvers/ridge_problem.h"

namespace cosift {

struct Mode {
  Matrix coefficients;  ///< A column for each of the family's.
  bool converged = true;
  /// About X·B for this rank's samples, if the search ran in their space.
  std::optional<Matrix> products = {};
  Matrix column_gram = {};  ///< About X'ZX, if the search drew a sample for it.

  /// A start for the problem on some of the columns.
  Mode keep(const Indices& columns) const;
};

/// Collective. The minimum of a ridge problem. All that `start` holds only speeds up the search.
Mode find_mode(const RidgeProblem& problem, const Mode& start, const Control& control = {});

}  // namespace cosift
