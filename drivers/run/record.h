#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "drivers/commands/command.h"
#include "drivers/run/json.h"
#include "engine/evaluate/metrics.h"
#include "io/input/labels.h"
#include "io/output/checkpoints.h"
#include "io/output/result_folder.h"
#include "io/output/table.h"

namespace cosift {

/// One run that ends in a DIR: claims the folder, keeps the times, and writes summary.json, run.h5
/// and report.html.
class RunRecord {
 public:
  /// Collective. Refuses a DIR that cannot take the results, before any work is spent. `params` is
  /// the methods' parameters in any form that tells them apart.
  RunRecord(const Context& context, const Names& inputs, const std::string& params = "");
  RunRecord(const RunRecord&) = delete;
  RunRecord& operator=(const RunRecord&) = delete;
  ~RunRecord();

  /// Collective. Marks the end of reading. With --resume it refuses other data, and says no if the
  /// run has already finished.
  bool begin_work(std::uint64_t fingerprint);

  const Checkpoints& checkpoints() const { return checkpoints_; }

  Json& summary() { return *summary_; }
  void describe_data(Index samples, Index features, const Labels& labels, int positive);
  /// Adds an entry to `results`, warns if it did not converge, and returns it for further fields.
  Json& add_result(const std::string& method, const Json& params, bool converged,
                   const Metrics& metrics);
  /// The result in a sentence, for the console and the report.
  void conclude(const std::string& sentence);
  /// A table of run.h5, which is made with this header if it is new.
  Table& table(const std::string& name, const Names& header);

  /// Collective. The root writes its files through `write`, then all of them take their place.
  void finish(const std::function<void(ResultFolder&)>& write);

 private:
  void claim(const Names& inputs);
  double lap();

  Context context_;
  std::unique_ptr<ResultFolder> folder_;  // On the root.
  Checkpoints checkpoints_;
  RunKey key_;
  std::optional<RunKey> earlier_;
  bool is_finished_ = false;
  bool has_begun_ = false;
  std::unique_ptr<Json> summary_;
  Tables tables_;
  std::chrono::steady_clock::time_point lap_began_ = std::chrono::steady_clock::now();
};

}  // namespace cosift
