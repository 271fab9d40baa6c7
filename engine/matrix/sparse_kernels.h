#pragma once

#include "engine/matrix/kernels.h"

/// The kernels for CSR rows. They apply a shift by algebra, so zeros cost nothing.
namespace cosift::kernels::sparse {

void multiply(const Rows& a, const double* v, Index vectors, double* out);
void add_transposed(const Rows& a, const double* r, Index vectors, double* out);
void add_moments(const Rows& a, const double* weights, double* sums, double* squares);
double fused_pass(const Rows& a, const FusedPass& pass);

void copy_scaled(const Rows& a, const Scaling& scaling, Block out, Index stride);

}  // namespace cosift::kernels::sparse
