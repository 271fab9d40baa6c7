#include "drivers/run/new_file.h"

#include <filesystem>
#include <string>

#include "drivers/run/console.h"
#include "engine/base/error.h"
#include "io/output/atomic_commit.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

fs::path free_name(const Destination& destination) {
  fs::path file = destination.path;
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  if (!file.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    throw input_error("'{}' is not a file's name. Give ⟦output⟧ one that ends in .h5ad.",
                      file.string());
  }
  for (const std::string& input : destination.inputs) {
    if (fs::equivalent(file, input, ignored))
      throw input_error("writing '{}' would replace what this run reads. Choose another ⟦output⟧.",
                        file.string());
  }
  if (fs::exists(status) && !destination.force) {
    throw input_error("'{}' exists. Add ⟦force⟧ to replace it, or choose another ⟦output⟧.",
                      file.string());
  }
  return file;
}

}  // namespace

NewFile::NewFile(const Destination& destination)
    : destination_(destination),
      staging_(free_name(destination).parent_path()),
      file_(staging_.file(fs::path(destination.path).filename())) {
  for (const std::string& input : destination.inputs) atomic_commit::require_complete(input);
}

void NewFile::require_other_than(const Names& inputs) const {
  Destination wider = destination_;
  wider.inputs = inputs;
  free_name(wider);
}

void NewFile::commit() {
  free_name(destination_);
  staging_.commit();
}

void NewFile::require_space(Index bytes) const {
  const auto available = static_cast<Index>(fs::space(file_.path.parent_path()).available);
  if (bytes > available) {
    throw run_error(
        "'{}' would take {}, and the disk has {} free. Free some space or choose another ⟦output⟧.",
        file_.shown_name, bytes_text(bytes), bytes_text(available));
  }
}

}  // namespace cosift
