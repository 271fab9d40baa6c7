#include "io/text/readable.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "engine/base/error.h"

namespace cosift {

void require_readable(const std::filesystem::path& file) {
  if (access(file.c_str(), R_OK) != 0) {
    throw input_error("cannot open '{}': {}. Check the path and the permissions.", file.string(),
                      std::strerror(errno));
  }
  if (!std::filesystem::is_regular_file(file)) {
    throw input_error("'{}' is a {}, not a file. Name a file on disk.", file.string(),
                      std::filesystem::is_directory(file) ? "folder" : "pipe or device");
  }
  if (std::filesystem::file_size(file) == 0) {
    throw input_error("'{}' is empty. Copy or write it again.", file.string());
  }
}

std::string first_bytes(const std::filesystem::path& file, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream stream(file, std::ios::binary);
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace cosift
