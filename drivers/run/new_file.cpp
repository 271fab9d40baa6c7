#include "drivers/run/new_file.h"

#include <filesystem>
#include <string>

#include "drivers/run/input.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

fs::path free_name(const Arguments& arguments) {
  fs::path file = arguments.text("output");
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  if (!file.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    throw input_error("'{}' is not a file's name. Give -o one that ends in .h5ad.", file.string());
  }
  for (const std::string& input : input_files(arguments)) {
    if (fs::equivalent(file, input, ignored))
      throw input_error("writing '{}' would replace what this run reads. Choose another -o.",
                        file.string());
  }
  if (fs::exists(status) && !arguments.has("force")) {
    throw input_error("'{}' exists. Add --force to replace it, or choose another -o.",
                      file.string());
  }
  return file;
}

}  // namespace

NewFile::NewFile(const Arguments& arguments)
    : staging_(free_name(arguments).parent_path()),
      file_(staging_.file(fs::path(arguments.text("output")).filename())) {}

void NewFile::require_space(Index bytes) const {
  const auto available = static_cast<Index>(fs::space(file_.path.parent_path()).available);
  if (bytes > available) {
    throw run_error(
        "'{}' would take {}, and the disk has {} free. Free some space or choose another -o.",
        file_.shown_name, bytes_text(bytes), bytes_text(available));
  }
}

}  // namespace cosift
