#pragma once

#include <functional>

#include "engine/matrix/design.h"

namespace cosift {

/// Collective. X'·diag(w)·X, for a non-negative weight per sample.
Matrix column_gram(const Design& design, const Vector& sample_weights,
                   Precision precision = Precision::full);

/// Collective. X·diag(w)·X' over all samples, for a non-negative weight per column.
Matrix sample_gram(const Design& design, const Vector& column_weights,
                   Precision precision = Precision::full);

/// Collective. Deals the columns out to the ranks a panel at a time, so that no second copy of X
/// is held. `visit` gets its columns for all samples, may overwrite them, and must not communicate.
/// The panels are the same at any rank count, so their rounding is too.
void for_each_column_panel(const Design& design,
                           const std::function<void(Range columns, RowMajorMatrix& panel)>& visit,
                           Factors factors = {});

/// Collective. x'Mx for each column x, given M over all samples.
Vector column_quadratics(const Design& design, const Matrix& m);

}  // namespace cosift
