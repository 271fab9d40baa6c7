#pragma once

#include <vector>

#include "engine/matrix/kernels.h"

namespace cosift::kernels {

/// Hands a rule the rows of two column-major arrays, a batch at a time.
class RuleRunner {
 public:
  /// The rule and the arrays, of `rows` by `vectors`, must outlive it.
  RuleRunner(const RowRule& rule, Index rows, Index vectors, const double* margins,
             double* residuals);

  /// Sets the residuals of some rows from their margins, and returns their loss.
  double run(Range rows);

 private:
  const RowRule& rule_;
  Index rows_;
  const double* all_margins_;
  double* all_residuals_;
  std::vector<Lanes> margins_;
  std::vector<Lanes> residuals_;
};

}  // namespace cosift::kernels
