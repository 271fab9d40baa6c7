#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace cosift {

class FileLock;
class Table;

/// Where a file is being written, and what messages should call it.
struct StagedFile {
  std::filesystem::path path;
  std::string shown_name;
  std::string* bytes = nullptr;  ///< If set, it is written here and has no path.
  Table* table = nullptr;        ///< If set, a table's cells go here too.
};

/// What takes a run's files: its folder, or memory.
class ResultFiles {
 public:
  ResultFiles() = default;
  ResultFiles(const ResultFiles&) = delete;
  ResultFiles& operator=(const ResultFiles&) = delete;
  virtual ~ResultFiles() = default;

  virtual StagedFile file(const std::string& name) = 0;
};

/// A hidden folder in which files are written before they take their place in its parent, so that
/// a failure never damages what is there. Unless committed, it leaves nothing behind. A lock marks
/// it as in use.
class Staging {
 public:
  /// Creates `destination` if need be, and clears it of the hidden folders of commands that were
  /// killed. Refuses one that cannot be written.
  explicit Staging(std::filesystem::path destination);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  StagedFile file(const std::string& name);

  /// Flushes the files to disk, then moves them into place one by one.
  void commit();
  /// Flushes the files to disk, then renames their folder to `name`: one step for all of them.
  void commit_as_folder(const std::string& name);

 private:
  std::error_code make_hidden_folder();
  void remove_created() const;
  void flush_files() const;

  std::filesystem::path destination_;
  std::vector<std::filesystem::path> created_;  // Folders made for the destination, deepest first.
  std::filesystem::path hidden_;
  std::unique_ptr<FileLock> lock_;
  std::vector<std::string> names_;
};

/// Has the changes to a folder's list of names reach the disk before any later ones, on a file
/// system that offers that.
void flush_names(const std::filesystem::path& folder);

/// Throws the error for a place where nothing can be written.
[[noreturn]] void refuse_destination(const std::filesystem::path& destination,
                                     std::error_code cause);

}  // namespace cosift
