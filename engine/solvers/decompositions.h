#pragma once

#include "engine/base/algebra.h"

namespace cosift {

// Dense decompositions, kept out of headers because they compile slowly. None communicates.

struct EigenPairs {
  Vector values;
  Matrix vectors;
};

/// Of a symmetric matrix, by rising value.
EigenPairs symmetric_eigenpairs(const Matrix& a);

/// The matrix with orthonormal columns that is nearest to the thin matrix A.
Matrix polar_factor(const Matrix& a);

/// A⁻¹B for a square A, by LU.
Matrix solve_square(const Matrix& a, const Matrix& b);

/// Orthonormal columns that span those of the thin matrix A.
Matrix orthonormal_basis(const Matrix& a);

}  // namespace cosift
