#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "drivers/run/destination.h"
#include "drivers/run/job.h"
#include "io/output/checkpoints.h"
#include "io/output/result_folder.h"

namespace cosift {

/// The key of the run that --resume would go on with in a DIR, if there is one.
std::optional<RunKey> key_to_resume(const std::string& folder);

/// The DIR of one run, from its claim to its results: what may be replaced, and what resumed.
class RunFolder {
 public:
  /// Collective. Refuses a DIR that cannot take the results, before any work is spent. `key`
  /// has all that changes the result, but for the data.
  RunFolder(const Job& job, Destination destination, RunKey key);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// Collective. In resuming it refuses other data, and says no if the run has already finished.
  bool begin_work(std::uint64_t fingerprint);

  /// For a run that ends before `begin_work` through no fault of its input: --resume may then take
  /// it up, though it has yet to replace what DIR holds.
  void allow_resuming() { withdraws_intent_ = false; }

  const std::string& path() const { return destination_.path; }
  const RunKey& key() const { return key_; }
  const Checkpoints& checkpoints() const { return checkpoints_; }

  /// On the root: where results are written, and what puts them in the checkpoints' place.
  ResultFolder& files() { return *folder_; }
  void commit() { folder_->replace_results(); }

 private:
  void claim();
  void announce_replacement();
  void clear_checkpoints() const;

  Job job_;
  Destination destination_;
  std::unique_ptr<ResultFolder> folder_;  // On the root.
  Checkpoints checkpoints_;
  RunKey key_;
  std::optional<RunKey> earlier_;
  bool is_replacing_ = false;  // By --force, given now or to the run that this one resumes.
  bool withdraws_intent_ = false;
  bool is_finished_ = false;
  bool has_begun_ = false;
};

}  // namespace cosift
