#include "drivers/run/blas.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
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
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] void omp_set_num_threads(int);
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

// Such a build asks OpenMP how many threads to use, and OpenMP has a number for each caller.
bool blas_uses_openmp() {
  constexpr int openmp = 2;
  return openblas_get_parallel != nullptr && openblas_get_parallel() == openmp &&
         omp_set_num_threads != nullptr && omp_get_max_threads != nullptr;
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

// OpenBLAS takes a processor newer than itself for an old one, and runs several times slower.
const char* better_kernels() {
#ifdef __x86_64__
  if (openblas_get_corename == nullptr || !__builtin_cpu_supports("avx2")) return nullptr;
  const std::string_view chosen = openblas_get_corename();
  const bool wide = __builtin_cpu_supports("avx512vl");
  if (chosen == "Prescott" || (wide && (chosen == "Haswell" || chosen == "Zen")))
    return wide ? "SkylakeX" : "Haswell";
#endif
  return nullptr;
}

// No thread may be in BLAS meanwhile.
void choose_blas_kernels() {
  const char* better = better_kernels();
  if (better == nullptr || gotoblas_dynamic_init == nullptr || gotoblas_dynamic_quit == nullptr ||
      std::getenv("OPENBLAS_CORETYPE") != nullptr) {
    return;
  }
  setenv("OPENBLAS_CORETYPE", better, 1);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
  unsetenv("OPENBLAS_CORETYPE");
}

// Its file, or nothing. A BLAS that the host program loaded first, as R does, is used in place of
// the one that cosift was linked with. A fast one is large, or leads to a library that is known.
std::string reference_blas_in_use() {
  constexpr std::uintmax_t largest_reference = 2'000'000;
  Dl_info found{};
  if (dladdr(dlsym(RTLD_DEFAULT, "dgemm_"), &found) == 0) return "";
  void* library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return "";
  const std::array marks{"openblas_get_config", "flexiblas_list", "MKL_Get_Version",
                         "bli_info_get_version_str", "ATL_dgemm"};
  const bool is_known =
      std::ranges::any_of(marks, [&](const char* mark) { return dlsym(library, mark) != nullptr; });
  dlclose(library);
  std::error_code ignored;
  if (is_known || std::filesystem::file_size(found.dli_fname, ignored) > largest_reference)
    return "";
  return std::filesystem::canonical(found.dli_fname, ignored);
}

}  // namespace

void configure_blas() {
  for (const char* name : {"MKL_NUM_THREADS", "BLIS_NUM_THREADS"}) setenv(name, "1", 1);
  if (openblas_set_num_threads != nullptr) openblas_set_num_threads(1);
  choose_blas_kernels();
}

SerialBlas::SerialBlas() {
  if (blas_uses_openmp()) {
    openmp_threads_before_ = omp_get_max_threads();
    omp_set_num_threads(1);
    return;
  }
  const std::scoped_lock lock(holders_mutex);
  if (holders++ > 0 || openblas_set_num_threads == nullptr) return;
  threads_before = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  if (blas_uses_openmp()) {
    omp_set_num_threads(openmp_threads_before_);
    return;
  }
  const std::scoped_lock lock(holders_mutex);
  if (--holders == 0 && openblas_set_num_threads != nullptr)
    openblas_set_num_threads(threads_before);
}

void reserve_blas_memory(const Communicator& comm) {
  if (blas_uses_openmp()) omp_set_num_threads(1);
  if (comm.shares_memory()) {
    comm.on_root([&] { reserve_buffers(comm.size()); });
  } else {
    comm.agree([] { reserve_buffers(1); });
  }
}

std::string slow_blas_warning() {
  if (const std::string file = reference_blas_in_use(); !file.empty()) {
    return fmt::format(
        "this process uses the reference BLAS, '{}', with which cosift can be several times "
        "slower. Make OpenBLAS its BLAS, or start it with LD_PRELOAD=libopenblas.so.0.",
        file);
  }
  if (const char* better = better_kernels();
      better != nullptr && std::string_view(openblas_get_corename()) == "Prescott") {
    return fmt::format(
        "OpenBLAS takes this processor for a much older one, so cosift can be several times "
        "slower. Start this process with OPENBLAS_CORETYPE={}, or update OpenBLAS.",
        better);
  }
  return "";
}

std::string blas_description() {
  if (!reference_blas_in_use().empty()) return "reference BLAS";
  if (openblas_get_corename == nullptr) return "system BLAS";
  return fmt::format(
      "OpenBLAS {}, {}", openblas_get_corename(),
      counted(blas_uses_openmp() ? omp_get_max_threads() : openblas_get_num_threads(), "thread"));
}

}  // namespace cosift
