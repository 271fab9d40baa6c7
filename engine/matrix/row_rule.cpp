#include "engine/matrix/row_rule.h"

#include <algorithm>

namespace cosift::kernels {

RuleRunner::RuleRunner(const RowRule& rule, Index rows, Index vectors, const double* margins,
                       double* residuals)
    : rule_(rule),
      rows_(rows),
      all_margins_(margins),
      all_residuals_(residuals),
      margins_(vectors),
      residuals_(vectors) {}

double RuleRunner::run(Range rows) {
  double loss = 0;
  for (Index first = rows.begin; first < rows.end; first += batch_rows) {
    const Index count = std::min(batch_rows, rows.end - first);
    for (Index k = 0; k < std::ssize(margins_); ++k) {
      margins_[k] = {};
      std::copy_n(all_margins_ + k * rows_ + first, count, margins_[k].begin());
    }
    loss += rule_({first, 1, count, margins_, residuals_});
    for (Index k = 0; k < std::ssize(margins_); ++k)
      std::copy_n(residuals_[k].begin(), count, all_residuals_ + k * rows_ + first);
  }
  return loss;
}

}  // namespace cosift::kernels
