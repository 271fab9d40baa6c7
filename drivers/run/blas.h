#pragma once

#include <string>

namespace cosift {

/// Holds BLAS to one thread, on the best kernels for this processor. Call it first in main.
void configure_blas();

/// Has BLAS take its working memory now, or throws. OpenBLAS would otherwise take it at the first
/// product, and if a limit forbade that, try again for ever.
void reserve_blas_memory();

/// "OpenBLAS SkylakeX, 1 thread".
std::string blas_description();

}  // namespace cosift
