#pragma once

#include <vector>

#include "engine/matrix/row_matrix.h"
#include "engine/parallel/communicator.h"

namespace cosift {

/// Counts and intensities are below 2³⁰, and in any genome some are above 30.
constexpr double largest_logarithm = 30;

/// Collective. This rank's part of a few samples that are spread evenly over all, as positions
/// among its own. They do not depend on the rank count.
Indices surveyed_rows(const Communicator& comm, Index local_count, Index genes);

/// What the values of some samples are like. It holds only counts and maxima of values that are
/// neither zero nor missing, so it is the same at any rank count and for any storage.
struct ValueSurvey {
  Index samples = 0;
  Index genes = 0;
  Index negatives = 0;
  Index positives = 0;
  Index whole = 0;           ///< Of the positives.
  double largest = 0;        ///< But for a few genes, since a column of ages may be among them.
  Index coded_genes = 0;     ///< With no value above 2.
  Index logged_samples = 0;  ///< With fractions, and no value too large for a logarithm.
  Index linear_samples = 0;  ///< With a value in the thousands.
  std::vector<double> bins = {};  ///< The positives, in eight bins for each power of two.

  /// Collective.
  static ValueSurvey of(const Communicator& comm, const RowMatrix& matrix, const Indices& surveyed);

  /// Of the positives: exact for whole numbers up to 16, and otherwise up to a ninth too low.
  double quantile(double share) const;
  /// How many different positive values there are up to `largest`, as far as the bins tell.
  Index levels() const;
  /// The share of the positives that are in the bin of `largest`.
  double share_at_top() const;
};

}  // namespace cosift
