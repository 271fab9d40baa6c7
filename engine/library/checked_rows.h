#pragma once

#include <algorithm>
#include <vector>

#include "engine/checks/cohort_checks.h"
#include "engine/library/cosift.h"

namespace cosift {

/// Collective. The library cannot impute.
void require_no_gap_code(const Samples& samples);

/// The caller's rows, as the checks leave them.
struct CheckedRows {
  Samples samples;
  Findings findings;  ///< On the root.

  /// Collective. Changes the cohort to match.
  static CheckedRows of(Samples samples, Cohort& cohort, const Checks& checks);

  /// Values for the rows that are left, with `gap` in the places of the others.
  template <class T>
  std::vector<T> for_all_rows(const std::vector<T>& values, Index columns, T gap) const {
    std::vector<T> all(samples.matrix.rows() * columns, gap);
    for (Index i = 0; i < samples.local_count(); ++i)
      std::copy_n(values.begin() + i * columns, columns, all.begin() + samples.rows[i] * columns);
    return all;
  }
};

}  // namespace cosift
