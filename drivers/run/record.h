#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "drivers/run/cohort.h"
#include "engine/evaluate/metrics.h"
#include "io/output/result_folder.h"

namespace cosift {

using Json = nlohmann::ordered_json;

/// JSON text in which bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = 2);
Json params_json(const Params& params);
Json class_sizes_json(const Labels& labels);

/// One run that ends in a DIR: claims the folder, keeps the times, and writes summary.json.
class RunRecord {
 public:
  /// Collective. Refuses a DIR that cannot take the results, before any work is spent.
  RunRecord(const Context& context, const Names& inputs);
  RunRecord(const RunRecord&) = delete;
  RunRecord& operator=(const RunRecord&) = delete;
  ~RunRecord();

  /// Marks the end of reading and the start of computing.
  void end_reading();

  void describe_data(Index samples, Index features, const Labels& labels,
                     std::optional<std::string> positive);
  void describe(const Cohort& cohort);

  /// Adds an entry to `results`, warns if it did not converge, and returns it for further fields.
  Json& add_result(const std::string& method, const Json& params, bool converged,
                   const Metrics& metrics);

  /// Collective. The root writes its files through `write`, then all of them take their place.
  void finish(const std::function<void(ResultFolder&)>& write);

 private:
  double lap();

  Context context_;
  std::unique_ptr<ResultFolder> folder_;  // On the root.
  std::unique_ptr<Json> summary_;
  std::chrono::steady_clock::time_point lap_began_ = std::chrono::steady_clock::now();
};

}  // namespace cosift
