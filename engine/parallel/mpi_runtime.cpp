#include "engine/parallel/mpi_runtime.h"

#include <mpi.h>

#include <cstdlib>

#include "engine/base/text.h"

namespace cosift {

std::optional<int> launcher_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* text = std::getenv(name))
      return static_cast<int>(parse_number(text).value_or(0));
  }
  return std::nullopt;
}

MpiRuntime::MpiRuntime() {
  if (!launcher_rank()) {
    // A lone process needs no helper daemon and no network; looking for them takes half a second.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", /*replace=*/0);
    setenv("OMPI_MCA_pml", "ob1", /*replace=*/0);
    setenv("OMPI_MCA_btl", "self", /*replace=*/0);
  }
  MPI_Init(nullptr, nullptr);
}

MpiRuntime::~MpiRuntime() {
  // A launcher kills the job when one rank exits with an error, so let the root finish printing.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void MpiRuntime::abort(int exit_code) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

}  // namespace cosift
