#pragma once

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. X'·diag(w)·X, for a non-negative weight per sample.
Matrix column_gram(const Design& design, const Vector& sample_weights,
                   Precision precision = Precision::full);

/// Collective. X·diag(w)·X' over all samples, for a non-negative weight per column.
Matrix sample_gram(const Design& design, const Vector& column_weights,
                   Precision precision = Precision::full);

/// Collective. ‖L·diag(f)·x‖² for each column x, given a factor f for each of this rank's samples
/// and a lower triangular L over all samples.
Vector column_squares(const Design& design, const Vector& row_factors, const Matrix& lower,
                      Precision precision = Precision::full);

/// Collective. x'Mx for each column x, given M over all samples.
Vector column_quadratics(const Design& design, const Matrix& m);

}  // namespace cosift
