#pragma once

#include <algorithm>
#include <cmath>

namespace cosift {

/// ln(1 + eˣ), finite for every finite x.
inline double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

inline double sigmoid(double x) {
  const double small = std::exp(-std::abs(x));
  return (x >= 0 ? 1 : small) / (1 + small);
}

struct LogisticTerms {
  double loss;
  double residual;  ///< μ − y, the loss's derivative by the margin.
};

/// One sample's terms for a label of 0 or 1, without cancellation at large margins.
inline LogisticTerms logistic_terms(double margin, double label, double weight = 1) {
  const double sign = 1 - 2 * label;
  const double wrongness = sign * margin;
  const double small = std::exp(-std::abs(wrongness));
  return {weight * (std::max(wrongness, 0.0) + std::log1p(small)),
          weight * sign * (wrongness >= 0 ? 1 : small) / (1 + small)};
}

}  // namespace cosift
