#include "engine/matrix/row_rule.h"

#include <algorithm>
#include <cstring>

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
    // A copy of a fixed size needs no call.
    const auto copy = [&](const double* from, double* to) {
      count == batch_rows ? std::memcpy(to, from, sizeof(Lanes)) : std::copy_n(from, count, to);
    };
    for (Index k = 0; k < std::ssize(margins_); ++k) {
      margins_[k] = {};
      copy(all_margins_ + k * rows_ + first, margins_[k].data());
    }
    loss += rule_({first, 1, count, margins_, residuals_});
    for (Index k = 0; k < std::ssize(margins_); ++k)
      copy(residuals_[k].data(), all_residuals_ + k * rows_ + first);
  }
  return loss;
}

}  // namespace cosift::kernels
