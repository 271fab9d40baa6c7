#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/checkpoint.h"

namespace cosift {

/// What a finished task gives, or why it failed.
struct TaskResult {
  SavedState values;
  std::string failure = {};
};

/// Bytes that hold a result exactly.
std::vector<std::uint8_t> encode(const TaskResult& result);
TaskResult decode(std::span<const std::uint8_t> bytes);

/// What a run's checkpoints belong to. Never the rank count.
struct RunKey {
  std::map<std::string, std::string> settings;
  std::string data = {};  ///< A fingerprint; empty while the data are not yet read.

  /// Refuses to resume the work of `earlier` in `folder` if the two differ.
  void require_same_as(const RunKey& earlier, const std::string& folder) const;
};

/// The saved work of an unfinished run, in DIR/checkpoints: a file for each task, written under
/// another name and then renamed. A file that fails its checksum, or has another key, counts as
/// absent.
class Checkpoints {
 public:
  explicit Checkpoints(const std::filesystem::path& result_folder);

  bool exist() const;
  /// Whether any task has left something.
  bool hold_work() const;
  /// The key of the run that left them, if it can be read. Refuses a newer format.
  std::optional<RunKey> key() const;
  /// Sets the key that files are saved and accepted under.
  void use(const RunKey& key);
  void save_key() const;

  void save(const std::string& task, const TaskResult& result) const;
  std::optional<TaskResult> load(const std::string& task) const;
  /// Whether a task has a file, sound or not.
  bool has_file(const std::string& task) const;

  void save_place(const std::string& task, const std::map<std::string, SavedState>& states) const;
  std::map<std::string, SavedState> load_place(const std::string& task) const;

  /// How one team tells the others to stop.
  void set_stop_flag(bool raised) const;
  bool has_stop_flag() const;

  /// Removes cosift's files, and the folder if that leaves it empty.
  void remove() const;

 private:
  std::filesystem::path folder_;
  RunKey key_;
};

}  // namespace cosift
