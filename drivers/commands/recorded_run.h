#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/results/record.h"
#include "drivers/run/layout.h"
#include "drivers/run/run_folder.h"

namespace cosift {

/// A command that ends in a DIR. It keeps the times, and writes summary.json, run.h5 and
/// report.html beside the command's own files. For a package they stay in memory, and the report is
/// left until it is asked for.
class RecordedRun {
 public:
  /// Collective. Claims DIR. `more_inputs` are files that no option names.
  RecordedRun(const Context& context, const Names& more_inputs,
              const std::vector<Setting>& settings = {});

  /// Collective. Marks the end of reading, and says no if a resumed run has already finished.
  bool begin_work(std::uint64_t fingerprint);

  void allow_resuming() {
    if (folder_) folder_->allow_resuming();
  }
  /// Null in memory.
  const Checkpoints* checkpoints() const { return folder_ ? &folder_->checkpoints() : nullptr; }

  /// Collective. The root writes its files through `write`, then all of them take their place.
  void finish(const std::function<void(Record&)>& write);

  /// Says if the rows are streamed, and records what the layout expects.
  void adopt(const RunLayout& layout);

 private:
  void end_lap(const char* name);
  ResultFiles& files();

  Job job_;
  const Arguments& arguments_;
  std::chrono::steady_clock::time_point lap_began_ = std::chrono::steady_clock::now();
  std::unique_ptr<RunFolder> folder_;
  Summary summary_;
  std::shared_ptr<Scratch> scratch_;
};

}  // namespace cosift
