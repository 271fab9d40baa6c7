#pragma once

#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "engine/evaluate/metrics.h"
#include "io/output/json.h"
#include "io/output/run_key.h"

namespace cosift {

/// One method or setting in a summary.
struct ResultEntry {
  std::string method;
  Fields params = {};
  bool converged = true;
  Metrics metrics = {};
  Json details = Json::object();  ///< Further keys, which cosift only writes.
};

/// summary.json. Its members are what the report and a resumed run need.
struct Summary {
  std::string version;
  std::string command;
  Fields options;
  RunKey key = {};
  std::vector<ResultEntry> results = {};
  std::vector<ResultEntry> controls = {};
  std::optional<ResultEntry> nested = {};
  std::string conclusion = {};
  Names notes = {};
  Names warnings = {};
  Json details = Json::object();  ///< Further keys, which cosift only writes.

  std::string text() const;

  /// That of a run's folder. Refuses one that is not cosift's, or is of a newer format.
  static Summary read(const std::filesystem::path& folder);
  /// The same from its text. Messages call it `file`.
  static Summary parse(std::istream&& text, const std::filesystem::path& file);
};

}  // namespace cosift
