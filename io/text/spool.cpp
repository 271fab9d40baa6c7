#include "io/text/spool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

Spool::Spool(std::string folder) : folder_(std::move(folder)) {
  std::string name = folder_ + "/spool-XXXXXX";
  const int descriptor = mkstemp(name.data());
  require(descriptor >= 0);
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "w+b"), std::fclose);
}

void Spool::append(std::span<const std::byte> bytes) {
  require(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

std::shared_ptr<std::byte> Spool::map() {
  require(std::fflush(file_.get()) == 0);
  const std::size_t bytes = ftello(file_.get());
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file_.get()), 0);
  require(memory != MAP_FAILED);
  return {static_cast<std::byte*>(memory), [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
}

void Spool::read(Index first, std::span<double> values) {
  require(std::fflush(file_.get()) == 0 &&
          pread(fileno(file_.get()), values.data(), values.size_bytes(),
                first * Index{sizeof(double)}) == std::ssize(std::as_bytes(values)));
}

void Spool::require(bool succeeded) const {
  if (succeeded) return;
  throw run_error(
      "cannot write a scratch file in '{}': {}. Free some space, or choose another folder with "
      "⟦scratch⟧; an import uses that of its ⟦output⟧.",
      folder_, std::strerror(errno));
}

}  // namespace cosift
