#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cosift {

/// Where a file is being written, and what messages should call it.
struct StagedFile {
  std::filesystem::path path;
  std::string shown_name;
};

/// A hidden folder in which files are written before they take their place in its parent, so that
/// a failure never damages what is there. Unless committed, it leaves nothing behind.
class Staging {
 public:
  /// Creates `destination` if need be. Refuses one that cannot be written.
  explicit Staging(std::filesystem::path destination);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  StagedFile file(const std::string& name);

  /// Flushes the files to disk, then moves them into place in the order they were named, and
  /// returns their names.
  std::vector<std::string> commit();

  /// Removes the hidden folders of runs that were killed. No other run may be writing here.
  void remove_abandoned() const;

 private:
  std::filesystem::path destination_;
  std::vector<std::filesystem::path> created_;  // Folders made for the destination, deepest first.
  std::filesystem::path hidden_;
  std::vector<std::string> names_;
};

}  // namespace cosift
