#pragma once

#include <string>

#include "engine/parallel/communicator.h"

namespace cosift {

/// Has BLAS use the best kernels for this processor. No thread may be in BLAS meanwhile.
void choose_blas_kernels();

/// For a process of cosift's own: that, and one thread for good. Call it first in main.
void configure_blas();

/// In another program's process: holds BLAS to one thread while any of these lives.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

/// Collective. Has BLAS take its working memory now, or throws. OpenBLAS would otherwise take it at
/// the first product, and if a limit forbade that, try again for ever.
void reserve_blas_memory(const Communicator& comm);

/// "OpenBLAS SkylakeX, 1 thread".
std::string blas_description();

}  // namespace cosift
