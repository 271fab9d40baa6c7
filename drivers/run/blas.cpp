#include "drivers/run/blas.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/run/console.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

// Weak, so that they are null with any other BLAS.
extern "C" {
[[gnu::weak]] char* openblas_get_corename();
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] void gotoblas_dynamic_init();
[[gnu::weak]] void gotoblas_dynamic_quit();
[[gnu::weak]] void* blas_memory_alloc(int);
[[gnu::weak]] void blas_memory_free(void*);
}

namespace cosift {
namespace {

// Threads that hold a SerialBlas, and how many BLAS had before the first of them.
std::mutex holders_mutex;
int holders = 0;
int threads_before = 0;

// What may have refused an allocation.
std::string limit_in_force() {
  for (const auto& [resource, name] :
       {std::pair(RLIMIT_AS, "ulimit -v"), {RLIMIT_DATA, "ulimit -d"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      return fmt::format("{} allows {} in all", name,
                         bytes_text(static_cast<Index>(limit.rlim_cur)));
  }
  return "the system refused that";
}

void reserve_buffers(Index threads) {
  if (blas_memory_alloc == nullptr || blas_memory_free == nullptr) return;
  // A buffer is 128 MiB. The rest is left for the libraries that open files, which do not all
  // survive a failed allocation.
  const Index wanted = (128 * threads + 16) << 20;
  void* room = mmap(nullptr, wanted, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) {
    throw run_error(
        "out of memory: OpenBLAS needs {} of address space beside the program's own, and {}. Raise "
        "the limit.",
        bytes_text(wanted), limit_in_force());
  }
  munmap(room, wanted);
  std::vector<void*> buffers(threads);
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);  // It keeps them for later calls.
}

}  // namespace

// OpenBLAS takes a processor newer than itself for an old one, and runs several times slower.
void choose_blas_kernels() {
#ifdef __x86_64__
  if (gotoblas_dynamic_init == nullptr || gotoblas_dynamic_quit == nullptr ||
      std::getenv("OPENBLAS_CORETYPE") != nullptr || !__builtin_cpu_supports("avx2")) {
    return;
  }
  const std::string_view chosen = openblas_get_corename();
  const bool wide = __builtin_cpu_supports("avx512vl");
  if (chosen != "Prescott" && !(wide && (chosen == "Haswell" || chosen == "Zen"))) return;
  setenv("OPENBLAS_CORETYPE", wide ? "SkylakeX" : "Haswell", 1);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
  unsetenv("OPENBLAS_CORETYPE");
#endif
}

void configure_blas() {
  for (const char* name : {"MKL_NUM_THREADS", "BLIS_NUM_THREADS"}) setenv(name, "1", 1);
  if (openblas_set_num_threads != nullptr) openblas_set_num_threads(1);
  choose_blas_kernels();
}

SerialBlas::SerialBlas() {
  const std::scoped_lock lock(holders_mutex);
  if (holders++ > 0 || openblas_set_num_threads == nullptr) return;
  threads_before = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::scoped_lock lock(holders_mutex);
  if (--holders == 0 && openblas_set_num_threads != nullptr)
    openblas_set_num_threads(threads_before);
}

void reserve_blas_memory(const Communicator& comm) {
  if (comm.shares_memory()) {
    comm.on_root([&] { reserve_buffers(comm.size()); });
  } else {
    comm.agree([] { reserve_buffers(1); });
  }
}

std::string blas_description() {
  if (openblas_get_corename == nullptr) return "system BLAS";
  return fmt::format("OpenBLAS {}, {}", openblas_get_corename(),
                     counted(openblas_get_num_threads(), "thread"));
}

}  // namespace cosift
