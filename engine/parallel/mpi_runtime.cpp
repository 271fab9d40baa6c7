#include "engine/parallel/mpi_runtime.h"

#include <mpi.h>

#include <cstdlib>

namespace cosift {
namespace {

bool is_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

}  // namespace

MpiRuntime::MpiRuntime(bool is_alone) {
#ifdef OPEN_MPI
  // Open MPI can join other processes only through a launcher that sets one of these.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (!is_set("OMPI_COMM_WORLD_RANK") && !is_set("PMIX_RANK") && !is_set("PMI_RANK")) return;
#endif
  // The program has other threads, though they never call MPI.
  int provided = 0;
  if (!is_alone) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

MpiRuntime::~MpiRuntime() {
  if (!is_started()) return;
  // A launcher kills the job when one rank exits with an error, so let the root finish printing.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void MpiRuntime::abort(int exit_code) {
  if (is_started()) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

}  // namespace cosift
