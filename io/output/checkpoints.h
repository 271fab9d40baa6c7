#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/base/checkpoint.h"
#include "engine/study/task.h"
#include "io/output/run_key.h"

namespace cosift {

/// The saved work of an unfinished run, in DIR/checkpoints: a file for each task, written under
/// another name and then renamed. A file that fails its checksum, or has another key or
/// revision, counts as absent.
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

  void save(const Task& task, const TaskResult& result) const;
  std::optional<TaskResult> load(const Task& task) const;
  /// Whether a task has a file, sound or not.
  bool has_file(const Task& task) const;
  /// Whether it has a result or a place from another revision of its method.
  bool is_outdated(const Task& task) const;

  void save_place(const Task& task, const SavedSteps& states) const;
  SavedSteps load_place(const Task& task) const;

  /// How one team tells the others to stop.
  void set_stop_flag(bool raised) const;
  bool has_stop_flag() const;

  /// An intent is the key of a run that is to replace what DIR holds, and has no checkpoint yet.
  /// It is not one of the checkpoints.
  void save_intent(const RunKey& key) const;
  std::optional<RunKey> intent() const;
  /// Makes the saved key the intent, which takes no space on the disk.
  void keep_key_as_intent() const;
  void remove_intent() const;

  /// Removes cosift's files, and the folder if that leaves it empty.
  void remove() const;

 private:
  std::filesystem::path folder_;
  RunKey key_;
};

}  // namespace cosift
