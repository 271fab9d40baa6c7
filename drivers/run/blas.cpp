#include "drivers/run/blas.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdlib>
#include <string_view>
#include <utility>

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

// OpenBLAS takes a processor newer than itself for an old one, and runs several times slower.
void choose_kernels() {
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
#endif
}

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

}  // namespace

void configure_blas() {
  if (cpus_are_narrowed) sched_setaffinity(0, sizeof(allowed_cpus), &allowed_cpus);
  for (const char* name : {"MKL_NUM_THREADS", "BLIS_NUM_THREADS"}) setenv(name, "1", 1);
  if (openblas_set_num_threads == nullptr) return;
  openblas_set_num_threads(1);
  choose_kernels();
}

void reserve_blas_memory() {
  if (blas_memory_alloc == nullptr || blas_memory_free == nullptr) return;
  // Its buffer is 128 MiB. The rest is left for the libraries that open files, which do not all
  // survive a failed allocation.
  constexpr Index wanted = Index{128 + 16} << 20;
  void* room = mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) {
    throw run_error(
        "out of memory: OpenBLAS needs {} of address space beside the program's own, and {}. Raise "
        "the limit.",
        bytes_text(wanted), limit_in_force());
  }
  munmap(room, wanted);
  blas_memory_free(blas_memory_alloc(0));  // It keeps the buffer for later calls.
}

std::string blas_description() {
  if (openblas_get_corename == nullptr) return "system BLAS";
  return fmt::format("OpenBLAS {}, {}", openblas_get_corename(),
                     counted(openblas_get_num_threads(), "thread"));
}

}  // namespace cosift
