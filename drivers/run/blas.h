#pragma once

#include <string>

namespace cosift {

/// Holds BLAS to one thread, on the best kernels for this processor. Call it first in main.
void configure_blas();

/// "OpenBLAS SkylakeX, 1 thread".
std::string blas_description();

}  // namespace cosift
