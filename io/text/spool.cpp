#include "io/text/spool.h"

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

void Spool::append(std::span<const double> values) {
  require(std::fwrite(values.data(), sizeof(double), values.size(), file_.get()) == values.size());
}

void Spool::read(Index first, std::span<double> values) {
  require(std::fflush(file_.get()) == 0 &&
          pread(fileno(file_.get()), values.data(), values.size_bytes(),
                first * Index{sizeof(double)}) == std::ssize(std::as_bytes(values)));
}

void Spool::require(bool succeeded) const {
  if (succeeded) return;
  throw run_error(
      "cannot write a scratch file in '{}': {}. Free some space or choose another ⟦output⟧.",
      folder_, std::strerror(errno));
}

}  // namespace cosift
