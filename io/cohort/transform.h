#pragma once

#include <cstdint>
#include <string>

#include "engine/base/text.h"
#include "engine/matrix/row_matrix.h"

namespace cosift {

/// `automatic` is settled as one of the others before any value is transformed.
enum class Transform : std::uint8_t { none, log2, log_cpm, log_norm, automatic };
/// In the order of the enumerators.
inline const Names transform_names{"none", "log2", "log-cpm", "log-norm", "auto"};

constexpr double million = 1e6;

inline const std::string& name_of(Transform transform) {
  return transform_names[static_cast<int>(transform)];
}

/// Whether it first scales each sample to a common total.
inline bool scales_samples(Transform transform) {
  return transform == Transform::log_cpm || transform == Transform::log_norm;
}

/// log-norm's common total: the power of ten at or above the samples' median, up to a million.
double target_total_for(std::vector<double> totals);

/// "counts per 10,000".
std::string scaled_unit(double target_total);
/// "log2(x + 1)", or "log2(counts per 10,000 + 1)".
std::string formula_of(Transform transform, double target_total);

/// Replaces each stored value x of a row by log2(1 + scale·x). None may be negative.
void take_logarithms(const RowMatrix& matrix, Index row, double scale);

}  // namespace cosift
