#include "drivers/run/scratch_folder.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "drivers/run/console.h"
#include "engine/base/error.h"
#include "io/text/spool.h"

namespace cosift {

std::string default_scratch_folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void require_scratch_space(const std::string& folder, Index bytes) {
  const auto refuse = [&](const std::string& cause) {
    throw input_error(
        "the rows do not fit in memory, and the scratch folder '{}' {}. Give ⟦scratch⟧ a folder on "
        "a disk with {} free, or allow more memory.",
        folder, cause, bytes_text(bytes));
  };
  struct statfs disk{};
  if (statfs(folder.c_str(), &disk) != 0)
    refuse(fmt::format("cannot be used ({})", std::strerror(errno)));
  if (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC) refuse("is itself in memory");
  const auto free = static_cast<Index>(disk.f_bavail * disk.f_bsize);
  if (free < bytes) refuse(fmt::format("has only {} free", bytes_text(free)));
}

std::shared_ptr<Scratch> scratch_in(const std::string& folder, Index block_bytes, Index room) {
  const auto scratch = std::make_shared<Scratch>();
  scratch->new_file = [folder] {
    const auto spool = std::make_shared<Spool>(folder);
    return Scratch::File{[spool](std::span<const std::byte> bytes) { spool->append(bytes); },
                         [spool] { return spool->map(); }};
  };
  scratch->block_bytes = block_bytes;
  scratch->room = room;
  return scratch;
}

}  // namespace cosift
