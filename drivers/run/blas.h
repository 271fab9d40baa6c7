#pragma once

#include <string>

#include "engine/parallel/communicator.h"

namespace cosift {

/// For a process of cosift's own: the best kernels for this processor, and one thread for good.
/// Call it first in main.
void configure_blas();

/// In another program's process: holds BLAS to one thread while any of these lives. It must end on
/// the thread that made it.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

 private:
  int openmp_threads_before_ = 0;
};

/// Collective. Has BLAS take its working memory now, or throws. OpenBLAS would otherwise take it at
/// the first product, and if a limit forbade that, try again for ever. Every thread that
/// is a rank must call it, since an OpenMP build is held to one thread by each caller.
void reserve_blas_memory(const Communicator& comm);

/// For another program's process, whose BLAS is not ours to choose. Empty if that is a fast one.
std::string slow_blas_warning();

/// "OpenBLAS SkylakeX, 1 thread".
std::string blas_description();

}  // namespace cosift
