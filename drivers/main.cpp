#include <malloc.h>
#include <sched.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <new>

#include "drivers/commands/dispatch.h"
#include "drivers/run/blas.h"
#include "drivers/run/launch.h"
#include "drivers/run/stop_file.h"
#include "drivers/run/wording.h"
#include "engine/base/error.h"
#include "engine/parallel/mpi_runtime.h"
#include "io/hdf5/handle.h"

namespace cosift {
namespace {

// Global because a signal handler can be given nothing.
std::atomic<bool> stop_is_wanted;

cpu_set_t allowed_cpus;
bool cpus_are_narrowed = false;

// OpenBLAS starts a thread for each allowed CPU as it loads, before main. With a rank on every
// core that can exhaust a node's process limit, so it is shown one CPU until main begins.
void narrow_cpus() {
  const int current = sched_getcpu();
  if (current < 0 || sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus) != 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(current, &one);
  cpus_are_narrowed = sched_setaffinity(0, sizeof(one), &one) == 0;
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = narrow_cpus;

void restore_cpus() {
  if (cpus_are_narrowed) sched_setaffinity(0, sizeof(allowed_cpus), &allowed_cpus);
}

void print_error(const char* message, const char* kind = "error: ") {
  std::fprintf(stderr, "cosift: %s%s\n", kind, message);
}

int run(const Names& words) {
  const Launch launch = Launch::of_this_process();
  if (const auto help = requested_help(words)) {
    if (launch.rank == 0) std::fputs(help->c_str(), stdout);
    return 0;
  }
  const bool is_alone = launch.size == 1;
  if (!is_alone && !claim_start_of_mpi()) {
    // Every rank says so: without MPI, none can wait for the root to.
    print_error(
        "cosift has already run in this step, whose tasks can start MPI only once. Put the "
        "launcher before each cosift in the script, not before the script.");
    return static_cast<int>(Error::Kind::input);
  }
  const MpiRuntime runtime(is_alone);
  const Communicator comm = Communicator::world();
  try {
    if (const int started = launch.size.value_or(comm.size()); started != comm.size()) {
      throw input_error(
          "the launcher started {} tasks, but MPI sees {}, so they would all do the same work. Use "
          "'srun --mpi=pmix', or the mpirun of the MPI that cosift was built with.",
          started, comm.size());
    }
    const StopToken stop(stop_is_wanted);
    const StopFileWatch watch(stop, comm.size());
    run_command(comm, words, stop);
    return 0;
  } catch (const Error& error) {
    const bool is_stop = error.kind() == Error::Kind::stopped;
    const std::string message =
        in_command_words(error.what()) +
        (is_stop ? " The same command with --resume goes on from here." : "");
    if (comm.is_root()) print_error(message.c_str(), is_stop ? "" : "error: ");
    return static_cast<int>(error.kind());
  } catch (const std::bad_alloc&) {
    print_error("out of memory. Ask for more memory, or spread the ranks over more nodes.");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  // The other ranks know nothing of this failure, and would wait for ever.
  MpiRuntime::abort(1);
}

}  // namespace
}  // namespace cosift

int main(int argc, char** argv) {
  std::signal(SIGUSR1, [](int /*number*/) { cosift::stop_is_wanted = true; });
  cosift::restore_hangup_signal();
  cosift::restore_cpus();
  cosift::configure_blas();
  cosift::hdf5::skip_exit_handler();
#ifdef M_TRIM_THRESHOLD
  // Solvers free and allocate the same vectors in every step; fresh pages cost more than the step.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  // A file-size limit or a closed pipe should fail the write, not end the run without a word.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  return cosift::run({argv + 1, argv + argc});
}
