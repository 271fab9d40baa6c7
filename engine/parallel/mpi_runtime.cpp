#include "engine/parallel/mpi_runtime.h"

#include <mpi.h>

#include <cstdlib>

#include "engine/base/text.h"

namespace cosift {
namespace {

std::optional<int> first_number_among(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* text = std::getenv(name))
      return static_cast<int>(parse_number(text).value_or(0));
  }
  return std::nullopt;
}

// The rank that a launcher which speaks to MPI gave this process.
std::optional<int> mpi_rank() {
  return first_number_among({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
}

bool is_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

}  // namespace

int launcher_rank() {
  return mpi_rank().value_or(first_number_among({"SLURM_PROCID"}).value_or(0));
}

std::optional<int> launcher_size() {
  if (const auto size =
          first_number_among({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}))
    return size;
  // A batch script has SLURM_NTASKS too, but is no step.
  const bool in_step = first_number_among({"SLURM_STEP_ID", "SLURM_STEPID"}).value_or(-1) >= 0 ||
                       launcher_rank() > 0;
  return in_step ? first_number_among({"SLURM_NTASKS"}) : std::nullopt;
}

MpiRuntime::MpiRuntime() {
#ifdef OPEN_MPI
  // A lone process needs no MPI, whose start would outlast a small fit.
  if (!mpi_rank()) return;
#endif
  MPI_Init(nullptr, nullptr);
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
