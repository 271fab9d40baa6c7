#include "engine/evaluate/pooling.h"

#include <algorithm>
#include <cmath>

#include "engine/base/algebra.h"
#include "engine/base/significance.h"

namespace cosift {

std::optional<PooledEstimate> PooledEstimate::of(const std::vector<Interval>& figures,
                                                 bool are_shares) {
  const double z = t_quantile(0.975, INFINITY);
  const auto scaled = [&](double value) {
    const double share = std::clamp(value, 1e-3, 1 - 1e-3);
    return are_shares ? std::log(share / (1 - share)) : value;
  };
  const auto unscaled = [&](double value) {
    return are_shares ? 1 / (1 + std::exp(-value)) : value;
  };
  std::vector<double> values;
  std::vector<double> errors;
  for (const auto [estimate, low, high] : figures) {
    if (!(scaled(high) > scaled(low))) continue;
    values.push_back(scaled(estimate));
    errors.push_back((scaled(high) - scaled(low)) / (2 * z));
  }
  if (values.size() < 2) return std::nullopt;
  const Array y = to_vector(values);
  const Array variances = to_vector(errors).array().square();
  const Array fixed = variances.inverse();
  const double freedom = real(y.size() - 1);
  const double q = (fixed * (y - (fixed * y).sum() / fixed.sum()).square()).sum();
  const double excess = std::max(q - freedom, 0.0);
  const Array weights =
      (variances + excess / (fixed.sum() - fixed.square().sum() / fixed.sum())).inverse();
  const double mean = (weights * y).sum() / weights.sum();
  const double margin = z / std::sqrt(weights.sum());
  return PooledEstimate{{unscaled(mean), unscaled(mean - margin), unscaled(mean + margin)},
                        excess / std::max(q, freedom),
                        chi_square_tail(q, freedom)};
}

}  // namespace cosift
